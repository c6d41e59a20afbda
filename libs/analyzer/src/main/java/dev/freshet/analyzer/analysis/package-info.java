/** What a definition's query implies: its columns, its bounds, and whether appended rows can update its result. */
package dev.freshet.analyzer.analysis;
