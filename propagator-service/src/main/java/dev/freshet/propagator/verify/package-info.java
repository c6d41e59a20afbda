/** Compares a table with a full recomputation. */
package dev.freshet.propagator.verify;
