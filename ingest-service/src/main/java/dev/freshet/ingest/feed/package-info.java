/** Runs the feeds of one ingest replica, whatever their source. */
package dev.freshet.ingest.feed;
