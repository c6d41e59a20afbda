/** Reads what raw tables keep apart from their stored rows: landing files, file records and rejects. */
package dev.freshet.tables.feed;
