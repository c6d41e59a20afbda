/** Hands parsed records to the SQL engine, as temporary Parquet files. */
@NullMarked
package dev.freshet.formats.staging;

import org.jspecify.annotations.NullMarked;
