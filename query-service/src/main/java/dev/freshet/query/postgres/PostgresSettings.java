package dev.freshet.query.postgres;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** The PostgreSQL protocol. It listens on the same address as HTTP. */
@ConfigMapping(prefix = "freshet.postgres")
public interface PostgresSettings {
    /** Whether to listen. */
    @WithName("enabled")
    @WithDefault("true")
    boolean enabled();

    /** The port; 0 is any free one. Without it, 5433, or any free port if 5433 is taken. */
    @WithName("port")
    OptionalInt port();

    /** The TLS certificate chain, as a PEM file. */
    @WithName("tls-certificate")
    Optional<Path> tlsCertificate();

    /** The certificate's private key, as a PEM file. */
    @WithName("tls-key")
    Optional<Path> tlsKey();

    /** Whether a proxy or service mesh terminates TLS, so that tokens are accepted without TLS from other hosts. */
    @WithName("tls-ends-upstream")
    @WithDefault("false")
    boolean tlsEndsUpstream();

    /** How many connections may be open. The next is rejected with SQLSTATE 53300. */
    @WithName("max-connections")
    @WithDefault("1000")
    int maxConnections();

    /** How long a connection may be idle inside a transaction before it is closed. */
    @WithName("idle-transaction-timeout")
    @WithDefault("10m")
    Duration idleTransactionTimeout();
}
