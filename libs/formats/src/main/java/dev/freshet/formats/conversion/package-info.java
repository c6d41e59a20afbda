/** Builds the SQL that converts a field to its column's type exactly, or to NULL. */
@NullMarked
package dev.freshet.formats.conversion;

import org.jspecify.annotations.NullMarked;
