package dev.freshet.service.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The Kafka clusters that {@code cluster} may name in a definition. The name {@code default} applies to definitions that name none. */
@ConfigMapping(prefix = "freshet")
public interface ClusterSettings {
    /** The clusters, by name. */
    @WithName("clusters")
    Map<String, Cluster> clusters();

    /** One cluster. */
    interface Cluster {
        /** The brokers, as {@code host:port} separated by commas. Without it, the warehouse's own Kafka, with its {@code kafka.*} settings. */
        @WithName("bootstrap-servers")
        Optional<String> bootstrapServers();

        /** {@code PLAINTEXT}, {@code SSL}, {@code SASL_PLAINTEXT} or {@code SASL_SSL}. */
        @WithName("security-protocol")
        Optional<String> securityProtocol();

        /** {@code PLAIN}, {@code SCRAM-SHA-256} or {@code SCRAM-SHA-512}. It applies if {@code user} is set. */
        @WithName("sasl-mechanism")
        @WithDefault("PLAIN")
        String saslMechanism();

        /** The SASL user. */
        @WithName("user")
        Optional<String> user();

        /** The SASL password. */
        @WithName("password")
        Optional<String> password();

        /** A PEM file with the certificates to trust. Without it, the JVM's. */
        @WithName("ca-file")
        Optional<Path> caFile();

        /** Any other Kafka client settings, such as {@code ssl.keystore.location}. */
        @WithName("properties")
        Map<String, String> properties();

        /** The schema registry for {@code format: avro}. */
        @WithName("registry-url")
        Optional<URI> registryUrl();

        /** {@code user:password} for the registry's basic authentication. */
        @WithName("registry-credentials")
        Optional<String> registryCredentials();
    }
}
