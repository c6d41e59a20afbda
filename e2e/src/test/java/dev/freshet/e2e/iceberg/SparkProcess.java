package dev.freshet.e2e.iceberg;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Minio;
import dev.freshet.testkit.Project;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Spark in a process of its own, set up as docs/iceberg.md says, with {@code wh.freshet} as its namespace. */
final class SparkProcess implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private static final Path SOURCES = Project.getRoot().resolve("e2e/readers/spark");

    private final Process process;
    private final BufferedWriter statements;
    private final BufferedReader responses;

    SparkProcess(ApiClient freshet, String token, Minio minio, Path directory) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1"));
        Stream.of(
                        "java.lang",
                        "java.lang.invoke",
                        "java.nio",
                        "java.util",
                        "java.net",
                        "sun.nio.ch",
                        "sun.util.calendar")
                .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        Stream.of(
                        "master=local[2]",
                        "driver.host=127.0.0.1",
                        "ui.enabled=false",
                        "log.level=WARN",
                        "local.dir=" + directory,
                        "sql.shuffle.partitions=1",
                        "sql.session.timeZone=UTC",
                        "sql.defaultCatalog=wh",
                        "sql.catalog.wh=org.apache.iceberg.spark.SparkCatalog",
                        "sql.catalog.wh.type=rest",
                        "sql.catalog.wh.uri=" + freshet.url() + "/iceberg",
                        "sql.catalog.wh.rest.auth.type=oauth2",
                        "sql.catalog.wh.token=" + token,
                        "sql.catalog.wh.cache-enabled=false",
                        "sql.catalog.wh.default-namespace=freshet",
                        "sql.catalog.wh.s3.endpoint=" + minio.endpoint(),
                        "sql.catalog.wh.client.region=" + Minio.REGION,
                        "sql.catalog.wh.s3.access-key-id=" + Minio.ACCESS_KEY,
                        "sql.catalog.wh.s3.secret-access-key=" + Minio.SECRET_KEY)
                .forEach(setting -> command.add("-Dspark." + setting));
        command.addAll(List.of(
                "-cp",
                Files.readString(SOURCES.resolve("target/classpath")),
                SOURCES.resolve("SparkSql.java").toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectError(SOURCES.resolve("target/spark.log").toFile());
        builder.environment().putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "SPARK_LOCAL_IP", "127.0.0.1"));
        process = builder.start();
        statements = process.outputWriter(StandardCharsets.UTF_8);
        responses = process.inputReader(StandardCharsets.UTF_8);
    }

    /** The rows as objects. A statement that fails throws {@link IllegalStateException} with Spark's error. */
    JsonNode queryRows(String sql) throws IOException {
        statements.write(sql.replace('\n', ' ') + "\n");
        statements.flush();
        String response = responses.readLine();
        if (response == null) {
            throw new AssertionError("Spark has ended; see " + SOURCES.resolve("target/spark.log"));
        }
        if (response.startsWith("!")) {
            throw new IllegalStateException(sql + " failed: " + response.substring(1));
        }
        return JSON.readTree(response);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
