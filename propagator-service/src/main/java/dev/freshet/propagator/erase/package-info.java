/** Removes rows permanently from a table, its dependents and their earlier versions. */
package dev.freshet.propagator.erase;
