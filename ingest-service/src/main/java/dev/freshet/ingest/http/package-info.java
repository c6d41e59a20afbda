/** Uploads, retractions and punctuation over HTTP. */
package dev.freshet.ingest.http;
