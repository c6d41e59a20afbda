/** Loads raw tables from Kafka topics. */
package dev.freshet.ingest.topic;
