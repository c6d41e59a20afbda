/** What the commands share: the HTTP client, output formats and exit codes. */
@NullMarked
package dev.freshet.cli.framework;

import org.jspecify.annotations.NullMarked;
