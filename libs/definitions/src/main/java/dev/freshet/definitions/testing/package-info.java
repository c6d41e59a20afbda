/** Runs the tests of definitions on fixed rows, with no server. */
package dev.freshet.definitions.testing;
