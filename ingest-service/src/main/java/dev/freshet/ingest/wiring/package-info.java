/** The beans, settings and message listeners of the ingest service. */
package dev.freshet.ingest.wiring;
