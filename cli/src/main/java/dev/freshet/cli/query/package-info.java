/** Runs a query and prints its result. */
@NullMarked
package dev.freshet.cli.query;

import org.jspecify.annotations.NullMarked;
