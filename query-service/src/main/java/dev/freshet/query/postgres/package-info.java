/** The PostgreSQL wire protocol, version 3, read-only. Queries take the same path as those over HTTP. */
package dev.freshet.query.postgres;
