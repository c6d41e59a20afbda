/** Wires the scheduler service: its settings, metrics and threads. */
package dev.freshet.scheduler;
