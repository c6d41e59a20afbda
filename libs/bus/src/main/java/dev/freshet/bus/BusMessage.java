package dev.freshet.bus;

/** A record that services send each other, with its key and topic in {@link MessageType}. */
public interface BusMessage {}
