/** Produces the store, the cache, the SQL engines and the clock from the settings. */
package dev.freshet.service.wiring;
