/** The commands that validate, plan and apply definitions. */
@NullMarked
package dev.freshet.cli.definitions;

import org.jspecify.annotations.NullMarked;
