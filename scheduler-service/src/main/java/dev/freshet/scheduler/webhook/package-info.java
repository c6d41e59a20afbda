/** Posts events to the HTTP endpoints that the operator registered. */
package dev.freshet.scheduler.webhook;
