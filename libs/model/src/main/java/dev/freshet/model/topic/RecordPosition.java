package dev.freshet.model.topic;

/**
 * Identifies a Kafka record within a table. It is stored in the hidden file column of the record's row or reject.
 *
 * @param generation see {@link TopicIdentity#generation}
 */
public record RecordPosition(int generation, int partition, long offset) {
    private static final int PARTITION_BITS = 14;
    private static final int OFFSET_BITS = 41;

    public static final int MAX_PARTITION_COUNT = 1 << PARTITION_BITS;
    public static final long MAX_OFFSET = (1L << OFFSET_BITS) - 1;
    static final int GENERATION_COUNT = 1 << (Long.SIZE - 1 - PARTITION_BITS - OFFSET_BITS);

    /** The offset is above the partition, so that an object's minimum and maximum bound its offsets. */
    public long encode() {
        return ((((long) generation << OFFSET_BITS) | offset) << PARTITION_BITS) | partition;
    }

    /** SQL for the partition, given SQL for an encoded position. */
    public static String buildPartitionSql(String position) {
        return "(" + position + " & " + (MAX_PARTITION_COUNT - 1) + ")";
    }

    /** SQL for the offset, given SQL for an encoded position. */
    public static String buildOffsetSql(String position) {
        return "((" + position + " >> " + PARTITION_BITS + ") & " + MAX_OFFSET + ")";
    }

    public static RecordPosition decode(long encoded) {
        return new RecordPosition(
                (int) (encoded >> (PARTITION_BITS + OFFSET_BITS)),
                (int) (encoded & (MAX_PARTITION_COUNT - 1)),
                (encoded >> PARTITION_BITS) & MAX_OFFSET);
    }
}
