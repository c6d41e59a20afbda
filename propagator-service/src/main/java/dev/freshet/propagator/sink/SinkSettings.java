package dev.freshet.propagator.sink;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithName;
import java.util.Optional;

/** Where sinks write files. */
@ConfigMapping(prefix = "freshet")
public interface SinkSettings {
    /** The directory or {@code s3://bucket/prefix} under which sinks with {@code files} write. Every propagator must reach the same one. */
    @WithName("export-root")
    Optional<String> exportRoot();
}
