package dev.freshet.service.kafka;

import dev.freshet.bus.ShardAssigner;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicName;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.settings.ClusterSettings;
import dev.freshet.service.settings.KafkaSettings;
import io.smallrye.common.annotation.Identifier;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** The clusters that the operator registered. A definition names a cluster, and never contains an address or a credential. */
@Singleton
public final class KafkaClusters {
    public static final String DEFAULT_NAME = "default";

    private final Map<String, KafkaCluster> clustersByName = new TreeMap<>();
    private final String internalPrefix;

    KafkaClusters(
            ClusterSettings settings,
            KafkaSettings kafkaSettings,
            ShardAssigner shares,
            @Identifier("default-kafka-broker") Map<String, Object> ownConnection) {
        this.internalPrefix = kafkaSettings.prefix() + ".";
        clustersByName.put(
                DEFAULT_NAME,
                new KafkaCluster(DEFAULT_NAME, ownConnection, shares.isSingleProcess(), Optional.empty()));
        settings.clusters()
                .forEach((name, cluster) -> clustersByName.put(
                        name,
                        new KafkaCluster(
                                name,
                                createClientConfig(cluster, ownConnection),
                                shares.isSingleProcess()
                                        && cluster.bootstrapServers().isEmpty(),
                                cluster.registryUrl()
                                        .map(url -> new KafkaCluster.SchemaRegistryAddress(
                                                url, cluster.registryCredentials())))));
    }

    /**
     * Returns the cluster of a feed's or a sink's topic. Throws {@code invalid_definition} if it is not registered, or if
     * the topic is internal. That applies to every cluster, because one may be the warehouse's own under another address.
     */
    public KafkaCluster getCluster(TopicName topic) {
        if (topic.name().startsWith(internalPrefix) || topic.name().startsWith("__")) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    "Topic '" + topic.name() + "' is internal: names that start with '" + internalPrefix
                            + "' or '__' are reserved.");
        }
        String name = topic.cluster().orElse(DEFAULT_NAME);
        KafkaCluster cluster = clustersByName.get(name);
        if (cluster == null) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    "Kafka cluster '" + name + "' is not registered; the operator sets freshet.clusters." + name
                            + ".bootstrap-servers. The clusters are " + String.join(", ", clustersByName.keySet())
                            + ".");
        }
        return cluster;
    }

    /** Throws {@code invalid_definition} unless the definition's topics may be used. It sends no request. */
    public void validateDefinition(Definition definition) {
        definition.getSinks().forEach(sink -> sink.topic().ifPresent(this::getCluster));
        if (definition.origin() instanceof Feed feed && feed.topic().isPresent()) {
            KafkaCluster cluster = getCluster(feed.topic().get().topic());
            if (feed.format() == Feed.FileFormat.AVRO) {
                cluster.requireRegistry();
            }
        }
    }

    @PreDestroy
    void close() {
        clustersByName.values().forEach(KafkaCluster::close);
    }

    /** An external cluster inherits no {@code kafka.*} setting, so it never receives the warehouse's own credentials. */
    private static Map<String, Object> createClientConfig(
            ClusterSettings.Cluster cluster, Map<String, Object> ownConnection) {
        Map<String, Object> config = new HashMap<>(cluster.bootstrapServers().isEmpty() ? ownConnection : Map.of());
        cluster.bootstrapServers()
                .ifPresent(servers -> config.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, servers));
        cluster.user().ifPresent(user -> {
            String loginModule = cluster.saslMechanism().startsWith("SCRAM")
                    ? ScramLoginModule.class.getName()
                    : PlainLoginModule.class.getName();
            config.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, "SASL_SSL");
            config.put(SaslConfigs.SASL_MECHANISM, cluster.saslMechanism());
            config.put(
                    SaslConfigs.SASL_JAAS_CONFIG,
                    loginModule + " required username=" + quoteJaas(user) + " password="
                            + quoteJaas(cluster.password().orElse("")) + ";");
        });
        cluster.caFile().ifPresent(file -> {
            config.putIfAbsent(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, "SSL");
            config.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
            config.put(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG, file.toString());
        });
        cluster.securityProtocol()
                .ifPresent(protocol -> config.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, protocol));
        config.putAll(cluster.properties());
        return config;
    }

    private static String quoteJaas(String value) {
        return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
