package dev.freshet.service.wiring;

import com.sun.management.OperatingSystemMXBean;
import dev.freshet.engine.SqlEngine;
import dev.freshet.service.settings.ResourceSettings;
import dev.freshet.store.cache.LocalObjects;
import io.quarkus.runtime.configuration.MemorySize;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Opens SQL engines within this process's limits. */
@Singleton
public final class EngineFactory {
    /** The engine's documented minimum. A container's memory limit can be small while its node has many cores. */
    private static final long MIN_BYTES_PER_THREAD = 125_000_000;

    private final DataDirectory directories;
    private final LocalObjects objects;
    private final ResourceSettings settings;

    EngineFactory(DataDirectory directories, LocalObjects objects, ResourceSettings settings) {
        this.directories = directories;
        this.objects = objects;
        this.settings = settings;
    }

    /**
     * Opens an engine that can access only local objects, the scratch directory and {@code extraDirectories}. The
     * caller closes it.
     *
     * @param purpose a name that is unique among the engines of the process
     */
    public SqlEngine openEngine(String purpose, List<Path> extraDirectories) {
        return new SqlEngine(getLimits(purpose, extraDirectories));
    }

    /** The limits of the engine that {@link #openEngine} would open. */
    public SqlEngine.ResourceLimits getLimits(String purpose, List<Path> extraDirectories) {
        return new SqlEngine.ResourceLimits(
                Stream.concat(
                                Stream.of(objects.getDirectory(), directories.getScratchDirectory()),
                                extraDirectories.stream())
                        .toList(),
                directories.getScratchDirectory().resolve("spill-" + purpose),
                getMemoryLimit(),
                settings.engineThreads().orElseGet(this::getUsableCoreCount),
                settings.engineSpill().map(MemorySize::asLongValue).orElse(Long.MAX_VALUE));
    }

    /** The number of cores for which an engine has enough memory. */
    public int getUsableCoreCount() {
        return (int) Math.max(
                1, Math.min(Runtime.getRuntime().availableProcessors(), getMemoryLimit() / MIN_BYTES_PER_THREAD));
    }

    private long getMemoryLimit() {
        return settings.engineMemory().map(MemorySize::asLongValue).orElseGet(this::computeDefaultMemoryLimit);
    }

    private long computeDefaultMemoryLimit() {
        long total = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        return total / 100 * settings.engineMemoryPercent();
    }
}
