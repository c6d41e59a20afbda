/** Detects missing and extraneous data without declared rules. */
package dev.freshet.quality.anomaly;
