/** Parses macros, and expands macros and views into standard SQL, which is then validated like any other. */
package dev.freshet.analyzer.library;
