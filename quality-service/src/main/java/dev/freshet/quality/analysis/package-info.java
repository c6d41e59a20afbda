/** Runs the analyses that users request. */
package dev.freshet.quality.analysis;
