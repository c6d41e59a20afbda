/** Examines sample files that have no definition yet, for {@code freshet init}. */
@NullMarked
package dev.freshet.formats.sample;

import org.jspecify.annotations.NullMarked;
