package dev.freshet.bus;

/** The Kafka topics. A process reads only those for which it has a listener. */
public enum BusTopic {
    /** Commit notifications, for every service. */
    COMMITS("commits"),
    /** For propagators, and for standby schedulers. */
    JOBS("jobs"),
    /** For ingest replicas. */
    FEEDS("feeds"),
    /** For schedulers. */
    REPORTS("reports"),
    /** For quality replicas. */
    CHECKS("checks"),
    /** For subscribers: the only public topic. */
    EVENTS("events");

    private final String suffix;

    BusTopic(String suffix) {
        this.suffix = suffix;
    }

    /** The topic's name in Kafka under {@code prefix}. */
    public String getKafkaName(String prefix) {
        return prefix + "." + suffix;
    }
}
