/** The encoders of query results. They run in a worker process. */
package dev.freshet.query.encoding;
