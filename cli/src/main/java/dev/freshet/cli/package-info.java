/** The {@code freshet} command line. */
@NullMarked
package dev.freshet.cli;

import org.jspecify.annotations.NullMarked;
