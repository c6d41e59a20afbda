/** The graph of tables, and the backlog of each. */
package dev.freshet.scheduler.state;
