/** Raises, stores, clears and publishes alerts. */
package dev.freshet.scheduler.alerts;
