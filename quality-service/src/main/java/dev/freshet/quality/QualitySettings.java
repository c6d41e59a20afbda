package dev.freshet.quality;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;

/** How checks are run. */
@ConfigMapping(prefix = "freshet.quality")
public interface QualitySettings {
    /** The timeout of one check, estimate, tableau or profile. */
    @WithName("timeout")
    @WithDefault("5m")
    Duration timeout();

    /** Whether to detect missing and extraneous data in raw tables. */
    @WithName("watch")
    @WithDefault("true")
    boolean isAnomalyDetectionEnabled();
}
