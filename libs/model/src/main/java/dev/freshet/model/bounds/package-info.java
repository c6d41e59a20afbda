/** Relations between the time of a derived row and the times of the source rows that it depends on. */
package dev.freshet.model.bounds;
