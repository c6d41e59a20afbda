package dev.freshet.formats.parser;

import java.util.Map;
import java.util.Optional;

/**
 * A message of a topic, which holds any number of records in the feed's format.
 *
 * @param position ascends within a batch; it is the hidden file column of the message's rows and the line of its rejects
 * @param metadata the text of each {@code metadata} column, by the value of that key
 * @param error if present, the message is rejected with this reason
 */
@SuppressWarnings("ArrayRecordComponent")
public record Message(long position, byte[] value, Map<String, String> metadata, Optional<String> error) {}
