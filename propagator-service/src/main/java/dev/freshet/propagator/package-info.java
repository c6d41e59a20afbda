/** The propagator service: wiring and settings. */
package dev.freshet.propagator;
