package dev.freshet.bus.message;

import dev.freshet.bus.BusMessage;

/** A message on the jobs topic. */
public interface JobMessage extends BusMessage {}
