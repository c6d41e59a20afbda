/** The HTTP endpoints for queries, tables and events, and the reverse proxy of a cluster. */
package dev.freshet.query.http;
