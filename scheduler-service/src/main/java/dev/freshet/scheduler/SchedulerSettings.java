package dev.freshet.scheduler;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;

/** The scheduler's settings. */
@ConfigMapping(prefix = "freshet.scheduler")
public interface SchedulerSettings {
    /** The target run time of one part of a backlog. Shorter parts free their tracks sooner and cost more commits. */
    @WithName("chop")
    @WithDefault("1s")
    Duration jobTargetDuration();

    /** Work that has waited this long starts before higher-ranked work, within 5% of the tracks' time. */
    @WithName("longest-wait")
    @WithDefault("15m")
    Duration maxQueueWait();

    /** How long a range waits for its sources' pending updates. A table whose jobs take n seconds waits n times as long. */
    @WithName("patience")
    @WithDefault("5s")
    Duration maxSourceWait();

    /** The delay between a change to a table and its rollup and compaction. With {@code keep} it is 5 seconds. */
    @WithName("tidy-delay")
    @WithDefault("30s")
    Duration maintenanceDelay();

    /** A job is cancelled and reassigned after this long, or after 20 times its estimate if that is longer. */
    @WithName("hung-after")
    @WithDefault("10m")
    Duration jobTimeout();
}
