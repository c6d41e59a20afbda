/** Turns a batch of landing files, or a retraction, into one commit. */
package dev.freshet.ingest.file.load;
