/** Selects the stored objects that a query must read, from their time ranges and statistics. */
package dev.freshet.analyzer.prune;
