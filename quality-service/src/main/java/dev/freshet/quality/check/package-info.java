/** Evaluates declared checks incrementally, and holds or releases updates. */
package dev.freshet.quality.check;
