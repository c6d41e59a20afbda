/** The message bus and shard assignment on Kafka. */
package dev.freshet.service.kafka;
