/** Computes and commits updates of derived tables. */
package dev.freshet.propagator.update;
