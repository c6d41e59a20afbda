package dev.freshet.query.http;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithName;
import java.net.URI;
import java.util.Optional;

/** The addresses to which the query service, a cluster's reverse proxy, forwards. {@code serve} needs none of them. */
@ConfigMapping(prefix = "freshet.forward")
public interface ForwardSettings {
    /** The ingest service's address, such as {@code http://freshet-ingest:8080}. */
    @WithName("ingest")
    Optional<URI> ingest();

    /** The scheduler service's address. */
    @WithName("scheduler")
    Optional<URI> scheduler();

    /** The propagator service's address. */
    @WithName("propagator")
    Optional<URI> propagator();

    /** The quality service's address. */
    @WithName("quality")
    Optional<URI> quality();
}
