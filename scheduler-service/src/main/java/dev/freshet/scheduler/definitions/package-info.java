/** Applies definitions and table operations to the catalog. */
package dev.freshet.scheduler.definitions;
