package dev.freshet.service.settings;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;

/** Limits on requests. */
@ConfigMapping(prefix = "freshet.http")
public interface HttpSettings {
    /** The largest body of a request, other than a file that is landed. */
    @WithName("body-limit")
    @WithDefault("16M")
    MemorySize bodyLimit();
}
