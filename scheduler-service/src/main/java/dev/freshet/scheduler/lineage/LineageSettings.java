package dev.freshet.scheduler.lineage;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.util.Optional;

/** OpenLineage events, which the leading scheduler sends. They are disabled unless {@code url} is set. */
@ConfigMapping(prefix = "freshet.lineage")
public interface LineageSettings {
    /** The receiver's full URL, such as {@code http://marquez.example.org:5000/api/v1/lineage}. */
    @WithName("url")
    Optional<URI> url();

    /** A bearer token for the receiver. */
    @WithName("token")
    Optional<String> token();

    /** The namespace of the jobs and tables. Give each warehouse its own. */
    @WithName("namespace")
    @WithDefault("freshet")
    String namespace();
}
