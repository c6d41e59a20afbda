/** A table's progress in a Kafka topic, and the decisions that advance it. */
package dev.freshet.model.topic;
