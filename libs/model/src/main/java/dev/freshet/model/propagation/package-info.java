/** The source-vector protocol: which ranges of a derived table are stale, and what an update may commit. */
package dev.freshet.model.propagation;
