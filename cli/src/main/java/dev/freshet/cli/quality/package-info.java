/** The subcommands of {@code freshet quality}. */
@NullMarked
package dev.freshet.cli.quality;

import org.jspecify.annotations.NullMarked;
