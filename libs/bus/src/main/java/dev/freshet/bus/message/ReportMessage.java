package dev.freshet.bus.message;

import dev.freshet.bus.BusMessage;

/** A message on the reports topic. */
public interface ReportMessage extends BusMessage {}
