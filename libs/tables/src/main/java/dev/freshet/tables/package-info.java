/** Reads and writes the rows of tables. */
package dev.freshet.tables;
