/** Publishes the events of the tables' logs. */
package dev.freshet.scheduler.events;
