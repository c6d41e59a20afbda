/**
 * Feeds of files. Each has a {@link dev.freshet.ingest.file.FeedStateMachine}, which makes the decisions on one thread,
 * and a {@link dev.freshet.ingest.file.FileFeedRunner}, which does the I/O on worker threads.
 */
package dev.freshet.ingest.file;
