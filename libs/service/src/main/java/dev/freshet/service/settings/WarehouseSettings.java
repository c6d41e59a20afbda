package dev.freshet.service.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Where the warehouse is, and what all services must agree on. */
@ConfigMapping(prefix = "freshet")
public interface WarehouseSettings {
    /** The object store: {@code s3://bucket/prefix} or a directory. {@code serve} defaults to {@code store} in the data directory. */
    @WithName("store")
    Optional<String> store();

    /** This process's own directory, for its cache and scratch files. No two processes share one. */
    @WithName("data")
    @WithDefault(".freshet")
    Path data();

    /** The root that {@code files} patterns start from: a directory or {@code s3://bucket/prefix}. */
    @WithName("landing")
    Optional<String> landing();

    /** A directory of definitions to apply and follow. {@code serve} sets it; a cluster gets them by {@code apply}. */
    @WithName("definitions")
    Optional<Path> definitions();

    /** How far back {@code asOf} can read. Replaced objects are kept this long. */
    @WithName("time-travel")
    @WithDefault("1d")
    Duration timeTravel();

    /** The longest that a query may run. Garbage collection waits this long too. */
    @WithName("query.timeout")
    @WithDefault("5m")
    Duration queryTimeout();
}
