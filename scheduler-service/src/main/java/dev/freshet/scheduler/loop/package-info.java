/** Connects the state machine to the logs, the bus and HTTP. */
package dev.freshet.scheduler.loop;
