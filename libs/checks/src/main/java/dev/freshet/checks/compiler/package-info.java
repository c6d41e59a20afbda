/** Validates checks and compiles them to SQL. */
package dev.freshet.checks.compiler;
