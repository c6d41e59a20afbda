package dev.freshet.ingest.wiring;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;

/** The concurrency and limits of the ingest service. */
@ConfigMapping(prefix = "freshet.ingest")
public interface IngestSettings {
    /** How many feeds load at once. Each load uses all of the engine's threads. */
    @WithName("loads")
    @WithDefault("2")
    int loadConcurrency();

    /** The shortest time between two full listings of a feed, which find the files that no notification told of. */
    @WithName("list-every")
    @WithDefault("10s")
    Duration listInterval();

    /** The largest file that may be uploaded. */
    @WithName("largest-upload")
    @WithDefault("64G")
    MemorySize maxUploadSize();

    /** The approximate heap that one batch of a topic's records may take. */
    @WithName("batch-size")
    @WithDefault("32M")
    MemorySize batchSize();

    /** A topic's partition that has had no record for this long does not hold the safe edge back. */
    @WithName("partition-idle-timeout")
    @WithDefault("1m")
    Duration partitionIdleTimeout();
}
