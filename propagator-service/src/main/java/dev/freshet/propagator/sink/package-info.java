/** Publishes tables' changed rows to topics, and their periods to files. */
package dev.freshet.propagator.sink;
