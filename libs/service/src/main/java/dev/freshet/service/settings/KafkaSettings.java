package dev.freshet.service.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.Optional;

/** Freshet's topics. The connection itself is set by Kafka's own client settings, under {@code kafka.}. */
@ConfigMapping(prefix = "freshet.kafka")
public interface KafkaSettings {
    /** Starts the name of every topic and group, and the events' source. Each warehouse on one Kafka cluster needs its own. */
    @WithName("prefix")
    @WithDefault("freshet")
    String prefix();

    /** The replicas of each topic that Freshet creates. Without it, the broker's default. */
    @WithName("replication-factor")
    Optional<Short> replicationFactor();

    /** The partitions of {@code freshet.events}, when Freshet creates it. */
    @WithName("event-partitions")
    @WithDefault("4")
    int eventPartitions();

    /** How long {@code freshet.events} keeps an event, when Freshet creates it. */
    @WithName("event-retention")
    @WithDefault("7d")
    Duration eventRetention();

    /** The partitions of {@code freshet.shares} and {@code freshet.jobs}, when Freshet creates them. Ingest and quality replicas beyond this number are idle. */
    @WithName("shares")
    @WithDefault("24")
    int shardCount();

    /** Whether the process is unready without Kafka. The query service sets it to false, as queries need no Kafka. */
    @WithName("required")
    @WithDefault("true")
    boolean required();
}
