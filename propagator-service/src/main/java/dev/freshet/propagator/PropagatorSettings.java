package dev.freshet.propagator;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.OptionalInt;

/** The settings of the propagator service. */
@ConfigMapping(prefix = "freshet.propagator")
public interface PropagatorSettings {
    /** How many jobs a propagator runs at once. The default is one more than the cores for which its SQL engine has memory. */
    @WithName("tracks")
    OptionalInt trackCount();

    /** How long running jobs may take to finish at shutdown before they are cancelled. */
    @WithName("drain")
    @WithDefault("20s")
    Duration drainTimeout();

    /** The longest that one {@code verify} may run. */
    @WithName("verify-timeout")
    @WithDefault("1h")
    Duration verifyTimeout();

    /** The disk space for the indexes by which updates find the rows of a key. */
    @WithName("index-cache")
    @WithDefault("4G")
    MemorySize indexCache();
}
