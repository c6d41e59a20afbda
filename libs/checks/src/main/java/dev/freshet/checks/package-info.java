/** Check results, the state of a table's checks, and their stored log. */
package dev.freshet.checks;
