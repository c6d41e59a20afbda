package dev.freshet.e2e.helm;

import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a production release points at: Kafka behind TLS and SCRAM, and MinIO behind TLS, with their Secrets. */
final class SecuredServers implements AutoCloseable {
    /** Kafka's own jars, as the standalone server holds them. */
    static final String KAFKA_CLASS_PATH = Stream.of("main", "boot")
            .map(directory -> Project.getRoot().resolve("standalone/target/quarkus-app/lib/" + directory) + "/*")
            .collect(Collectors.joining(":"));

    private static final String PASSWORD = "loopback-only";
    private static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required";

    final String kafkaAddress = "127.0.0.1:" + Ports.allocatePort();
    final String s3Address = "127.0.0.1:" + Ports.allocatePort();

    private final Certificate certificate;
    private final ChildProcess kafka;
    private final ChildProcess minio;

    SecuredServers(Path directory, Certificate certificate) throws IOException {
        this.certificate = certificate;
        Commands commands = new Commands(Files.createDirectories(directory));
        minio = commands.start(
                List.of(
                        Tools.require("minio").toString(),
                        "server",
                        directory.resolve("minio").toString(),
                        "--address=" + s3Address,
                        "--certs-dir=" + certificate.keyPem().getParent()),
                Map.of(
                        "MINIO_ROOT_USER",
                        "freshet",
                        "MINIO_ROOT_PASSWORD",
                        PASSWORD,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off"));
        String config = Files.writeString(directory.resolve("server.properties"), """
                node.id=1
                process.roles=broker,controller
                listeners=SASL_SSL://%s,PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
                listener.security.protocol.map=SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%3$d
                log.dirs=%s
                ssl.keystore.location=%s
                ssl.keystore.password=%s
                sasl.enabled.mechanisms=SCRAM-SHA-512
                listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=%s;
                group.initial.rebalance.delay.ms=0
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                """.formatted(
                                kafkaAddress,
                                Ports.allocatePort(),
                                Ports.allocatePort(),
                                directory.resolve("kafka"),
                                certificate.keystore(),
                                Certificate.PASSWORD,
                                SCRAM))
                .toString();
        String java = Commands.getJdkTool("java");
        commands.run(
                java,
                "-cp",
                KAFKA_CLASS_PATH,
                "kafka.tools.StorageTool",
                "format",
                "--cluster-id",
                "freshetTestCluster000A",
                "--config",
                config,
                "--add-scram",
                "SCRAM-SHA-512=[name=freshet,password=" + PASSWORD + "]");
        kafka = commands.start(List.of(java, "-Xmx512m", "-cp", KAFKA_CLASS_PATH, "kafka.Kafka", config), Map.of());
    }

    /** The Secrets {@code s3}, {@code kafka}, {@code trust} and {@code tokens}, as an operator would create them. */
    Manifests createSecrets(String adminToken) throws IOException {
        return Manifests.parse("""
                {kind: Secret, metadata: {name: s3}, data: {access-key: %s, secret-key: %s}}
                ---
                {kind: Secret, metadata: {name: kafka}, data: {jaas-config: %s}}
                ---
                {kind: Secret, metadata: {name: trust}, data: {truststore.p12: %s, password: %s}}
                ---
                {kind: Secret, metadata: {name: tokens}, data: {admin: %s, feeder: %s, reader: %s}}
                """.formatted(
                        encodeBase64("freshet"),
                        encodeBase64(PASSWORD),
                        encodeBase64(SCRAM + " username=\"freshet\" password=\"" + PASSWORD + "\";"),
                        Base64.getEncoder().encodeToString(Files.readAllBytes(certificate.truststore())),
                        encodeBase64(Certificate.PASSWORD),
                        encodeBase64(adminToken),
                        encodeBase64(UUID.randomUUID().toString()),
                        encodeBase64(UUID.randomUUID().toString())));
    }

    @Override
    public void close() {
        kafka.close();
        minio.close();
    }

    private static String encodeBase64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }
}
