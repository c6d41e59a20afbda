package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Await;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.KafkaTopics;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A registered cluster with TLS and SASL: a second real broker on loopback, with a certificate that the test generates. */
class ExternalClusterIT {
    private static final String PASSWORD = "a\"secret";

    @TempDir
    Path directory;

    private final int port = Ports.allocatePort();
    private final int plaintextPort = Ports.allocatePort();

    @Test
    void readsAndWritesOverSaslSslAndReportsWrongPassword() throws Exception {
        Map<String, String> environment = new HashMap<>();
        for (String cluster : List.of("SHOP", "WRONG")) {
            environment.put("FRESHET_CLUSTERS_" + cluster + "_BOOTSTRAP_SERVERS", "127.0.0.1:" + port);
            environment.put(
                    "FRESHET_CLUSTERS_" + cluster + "_CA_FILE",
                    directory.resolve("ca.pem").toString());
            environment.put("FRESHET_CLUSTERS_" + cluster + "_USER", "freshet");
            environment.put(
                    "FRESHET_CLUSTERS_" + cluster + "_PASSWORD", cluster.equals("SHOP") ? PASSWORD : "incorrect");
        }
        try (Server server = new Server()
                        .withEnvironment(environment)
                        .define(
                                "sales",
                                "{topic: sales, cluster: shop, format: json, columns: {v: 'decimal(20,2)'}, sinks: {copy: {topic: copy, cluster: shop}}}")
                        .start();
                ChildProcess broker = startBroker();
                KafkaTopics kafka = new KafkaTopics("127.0.0.1:" + plaintextPort)) {
            broker.waitUntil(
                    "the table has reached the cluster",
                    () -> server.api().post("/v1/sync", "").status() == 200);
            assertThat(server.getTableStatus("sales").path("warnings").toString())
                    .contains("does not exist yet");

            kafka.createTopic("sales", 1, Map.of());
            kafka.createTopic("copy", 1, Map.of());
            kafka.sendValues("sales", 0, "{\"v\": 123456789012345678.91}", "{\"v\": 0.5}");
            server.sync();
            assertThat(server.getTableStatus("sales").path("warnings")).isEmpty();
            Await.until(
                    "the sink has published", () -> !kafka.readValues("copy").isEmpty());
            assertThat(kafka.readValues("copy"))
                    .map(row -> row.replaceAll(",.*", ""))
                    .containsExactlyInAnyOrder("{\"v\":123456789012345678.91", "{\"v\":0.50");

            server.define("denied", "{topic: sales, cluster: wrong, format: json, columns: {v: int}}");
            assertThat(server.api().post("/v1/sync?tables=denied", "").text())
                    .contains("Kafka cluster 'wrong'", "Authentication")
                    .doesNotContain("incorrect");
        }
    }

    private ChildProcess startBroker() throws Exception {
        String keyStore = directory.resolve("broker.p12").toString();
        runJdkTool(
                "keytool",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                "broker",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                keyStore,
                "-storepass",
                "changeit");
        runJdkTool(
                "keytool",
                "-exportcert",
                "-rfc",
                "-alias",
                "broker",
                "-keystore",
                keyStore,
                "-storepass",
                "changeit",
                "-file",
                directory.resolve("ca.pem").toString());
        int controllerPort = Ports.allocatePort();
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "log.dirs",
                directory.resolve("data").toString(),
                "listeners",
                "SASL_SSL://127.0.0.1:" + port + ",PLAINTEXT://127.0.0.1:" + plaintextPort + ",CONTROLLER://127.0.0.1:"
                        + controllerPort,
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@127.0.0.1:" + controllerPort,
                "listener.security.protocol.map",
                "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "auto.create.topics.enable",
                "false",
                "log.cleaner.dedupe.buffer.size",
                "2097152"));
        properties.putAll(Map.of(
                "ssl.keystore.location",
                keyStore,
                "ssl.keystore.password",
                "changeit",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_freshet='" + PASSWORD + "';"));
        Stream.of(
                        "offsets.topic.replication.factor",
                        "offsets.topic.num.partitions",
                        "transaction.state.log.replication.factor",
                        "transaction.state.log.min.isr",
                        "transaction.state.log.num.partitions")
                .forEach(key -> properties.put(key, "1"));
        String file = directory.resolve("broker.properties").toString();
        try (Writer writer = Files.newBufferedWriter(Path.of(file))) {
            properties.store(writer, null);
        }
        Path libraries = Project.getRoot().resolve("standalone/target/quarkus-app/lib");
        String classPath = libraries.resolve("main") + "/*:" + libraries.resolve("boot") + "/*";
        runJdkTool(
                "java",
                "-cp",
                classPath,
                "kafka.tools.StorageTool",
                "format",
                "-t",
                "AAAAAAAAAAAAAAAAAAAAAg",
                "-c",
                file);
        return new ChildProcess(
                List.of(
                        findJdkTool("java"),
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        "kafka.Kafka",
                        file),
                Map.of(),
                directory.resolve("broker.log"));
    }

    private static void runJdkTool(String tool, String... arguments) throws Exception {
        Process process = new ProcessBuilder(Stream.concat(Stream.of(findJdkTool(tool)), Stream.of(arguments))
                        .toList())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    private static String findJdkTool(String tool) {
        return Path.of(System.getProperty("java.home"), "bin", tool).toString();
    }
}
