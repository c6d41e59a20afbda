/** Decides when each table's checks and background tasks run. */
package dev.freshet.quality.scheduling;
