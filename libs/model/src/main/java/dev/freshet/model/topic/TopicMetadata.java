package dev.freshet.model.topic;

import java.util.Map;

/**
 * An existing topic, as its broker describes it.
 *
 * @param earliestOffsets by partition, the first retained offset
 * @param endOffsets by partition, the last stable offset
 */
public record TopicMetadata(String id, Map<Integer, Long> earliestOffsets, Map<Integer, Long> endOffsets) {
    public long getEarliestOffset(int partition) {
        return earliestOffsets.getOrDefault(partition, 0L);
    }

    public long getEndOffset(int partition) {
        return endOffsets.getOrDefault(partition, 0L);
    }
}
