/** Mergeable per-object sketches, from which confidence is estimated. */
package dev.freshet.quality.sketch;
