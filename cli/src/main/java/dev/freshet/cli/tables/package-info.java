/** The commands that show or change the state of tables. */
@NullMarked
package dev.freshet.cli.tables;

import org.jspecify.annotations.NullMarked;
