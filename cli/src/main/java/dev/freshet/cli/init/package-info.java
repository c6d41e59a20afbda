/** Proposes raw tables from sample files. */
@NullMarked
package dev.freshet.cli.init;

import org.jspecify.annotations.NullMarked;
