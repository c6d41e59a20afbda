package dev.freshet.query;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;

/** Limits on queries and event streams. */
@ConfigMapping(prefix = "freshet.query")
public interface QuerySettings {
    /** How many queries run at once. Each has a worker process, and they share {@code freshet.engine.memory}. */
    @WithName("concurrency")
    @WithDefault("8")
    int concurrency();

    /** How many more queries may wait. The next is rejected with 429. */
    @WithName("queue")
    @WithDefault("256")
    int queueCapacity();

    /** How long a client may read nothing of its result before the query is cancelled. */
    @WithName("stall-timeout")
    @WithDefault("30s")
    Duration stallTimeout();

    /** The maximum size of a Parquet result, which is written to the scratch directory before it is sent. */
    @WithName("largest-parquet")
    @WithDefault("2G")
    MemorySize maxParquetSize();

    /** How many clients may follow {@code /v1/events} at once. */
    @WithName("event-streams")
    @WithDefault("256")
    int maxEventStreams();
}
