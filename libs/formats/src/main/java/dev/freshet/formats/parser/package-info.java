/** Splits text into records and fields: decompression, decoding, lines, CSV and JSON. It does not use the SQL engine. */
@NullMarked
package dev.freshet.formats.parser;

import org.jspecify.annotations.NullMarked;
