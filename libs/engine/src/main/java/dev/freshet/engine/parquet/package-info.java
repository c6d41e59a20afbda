/** Reads and writes stored objects as Parquet, with field ids and statistics. */
package dev.freshet.engine.parquet;
