/** Receives jobs and runs them on tracks. */
package dev.freshet.propagator.job;
