package dev.freshet.service.settings;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.util.Optional;
import java.util.OptionalInt;

/** The memory, threads and disk space that a service may use. */
@ConfigMapping(prefix = "freshet")
public interface ResourceSettings {
    /** The memory of each service's SQL engine, above which it spills to disk. The default is {@code memory-percent}. */
    @WithName("engine.memory")
    Optional<MemorySize> engineMemory();

    /** That memory as a percentage of the machine's or container's. {@code serve} runs several engines and sets 25. */
    @WithName("engine.memory-percent")
    @WithDefault("50")
    int engineMemoryPercent();

    /** The threads of each SQL engine. The default is one for each core, but at most one for each 125 MB of its memory. */
    @WithName("engine.threads")
    OptionalInt engineThreads();

    /** The most that each SQL engine spills to disk. It never uses more than half of the space that was free at startup. */
    @WithName("engine.spill")
    Optional<MemorySize> engineSpill();

    /** The disk space for local copies of an S3 store's objects. Larger tables are streamed. */
    @WithName("cache.size")
    @WithDefault("10G")
    MemorySize cacheSize();
}
