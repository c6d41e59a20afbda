package dev.freshet.bus;

/**
 * Divides work among the live replicas of a service, by Kafka's group assignment. During a rebalance two replicas may
 * own a key, or none, so ownership is an optimisation and never a safety condition.
 */
public interface ShardAssigner {
    enum Group {
        SCHEDULER,
        INGEST,
        QUALITY,
        SINKS
    }

    /** Joins {@code group}. {@code onChange} is called whenever this replica's shards change, and must not block. */
    ShardAssignment joinGroup(Group group, Runnable onChange);

    /** Whether this process runs all services, so that no other process needs notifications of its commits. */
    default boolean isSingleProcess() {
        return false;
    }

    /** The shards that one replica owns. */
    interface ShardAssignment {
        boolean ownsKey(String key);
    }
}
