/** The validator that all user SQL passes, and its results. */
package dev.freshet.analyzer.validation;
