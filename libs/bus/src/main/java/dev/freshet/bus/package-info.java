/** The Kafka topics, the interfaces through which services use them, and the public events. */
package dev.freshet.bus;
