package dev.freshet.bus.message;

import dev.freshet.bus.BusMessage;

/** A message on the commits topic. */
public interface CommitMessage extends BusMessage {}
