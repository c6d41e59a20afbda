/** Compiles parsed definitions into the next catalog. */
package dev.freshet.definitions.compile;
