package dev.freshet.bus.message;

import dev.freshet.bus.BusMessage;

/** A message on the feeds topic. */
public interface FeedMessage extends BusMessage {}
