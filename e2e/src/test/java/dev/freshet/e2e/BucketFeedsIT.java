package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Await;
import dev.freshet.testkit.Minio;
import dev.freshet.testkit.Server;
import io.minio.MakeBucketArgs;
import io.minio.MinioClient;
import io.minio.PutObjectArgs;
import io.minio.RemoveObjectArgs;
import io.minio.errors.MinioException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Feeds in a MinIO bucket, on one server that lists the bucket only on request. */
class BucketFeedsIT {
    private static final String BUCKET = "landing";
    private static final String HEADER = "polled_at,octets\n";

    private static Minio minio;
    private static MinioClient client;
    private static Server server;

    @BeforeAll
    static void start() throws MinioException {
        minio = Minio.start();
        client = MinioClient.builder()
                .endpoint(minio.endpoint())
                .region(Minio.REGION)
                .credentials(Minio.ACCESS_KEY, Minio.SECRET_KEY)
                .build();
        client.makeBucket(MakeBucketArgs.builder().bucket(BUCKET).build());
        IntStream.range(0, 1_050).parallel().forEach(i -> putObject("many/" + i + ".csv", buildCsv(i)));
        server = new Server()
                .define("many", buildDefinition("many"))
                .define("live", buildDefinition("live") + "on_delete: retract")
                .define("uploads", buildDefinition("uploads"))
                .define("viewed", buildDefinition("viewed") + "load: false")
                .define("packed", buildDefinition("packed") + "extract: commas")
                .define("total", "sql: SELECT sum(octets) AS octets FROM viewed")
                .withEnvironment(minio.environment())
                .withJvmOptions(
                        "-Dfreshet.ingest.list-every=1h",
                        "-Dfreshet.ingest.largest-upload=24M",
                        "-Dfreshet.extractors.commas.command=tr,#,\\,")
                .withArguments("--landing", "s3://" + BUCKET + "/in")
                .start();
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable resource : Arrays.asList(server, client, minio)) {
            if (resource != null) {
                resource.close();
            }
        }
    }

    @Test
    void listsPastTheFirstPage() {
        server.sync();

        assertThat(server.queryRow("SELECT count(*), count(DISTINCT octets) FROM many"))
                .containsExactly(1_050L, 1_050L);
    }

    @Test
    void followsNotificationsOfNewReplacedAndDeletedObjects() throws MinioException {
        String path = "live/größe + 1%.csv";
        server.sync();

        putObject(path, buildCsv(1));
        awaitValues("live", 1L);
        putObject(path, buildCsv(2));
        awaitValues("live", 2L);
        client.removeObject(
                RemoveObjectArgs.builder().bucket(BUCKET).object("in/" + path).build());
        awaitValues("live");
    }

    @Test
    void streamsLargeUploadAndRetractsIt() {
        String content = HEADER + "2025-01-01 00:00:00,1\n".repeat(1_000_000);

        server.api()
                .put("/v1/feeds/uploads/files/uploads/a.csv", content.getBytes(StandardCharsets.UTF_8))
                .requireSuccess();
        server.sync();
        assertThat(server.queryRow("SELECT count(*) FROM uploads")).containsExactly(1_000_000L);

        server.api()
                .post("/v1/feeds/uploads/retract", Map.of("path", "uploads/a.csv"))
                .requireSuccess();
        assertThat(server.queryRow("SELECT count(*) FROM uploads")).containsExactly(0L);
        assertThat(server.queryRow("SELECT state FROM system.files WHERE table_name = 'uploads'"))
                .containsExactly("retracted");
    }

    @Test
    void reportsCauseOfInvalidRequests() {
        assertThat(server.api()
                        .put("/v1/feeds/uploads/files/live/a.csv", buildCsv(1))
                        .text())
                .contains("does not match");
        assertThat(server.api()
                        .put("/v1/feeds/uploads/files/uploads/a.csv;2", buildCsv(1))
                        .text())
                .contains("semicolon");
        assertThat(server.api()
                        .put("/v1/feeds/uploads/files/uploads/b.csv", new byte[(24 << 20) + 1])
                        .text())
                .contains("largest-upload");
        assertThat(server.api().post("/v1/feeds/uploads/retract", Map.of()).text())
                .contains("needs `path`");
        assertThat(server.api()
                        .post("/v1/feeds/uploads/retract", Map.of("path", "b"))
                        .status())
                .isEqualTo(404);
        assertThat(server.api()
                        .post("/v1/feeds/total/retract", Map.of("path", "b"))
                        .status())
                .isEqualTo(409);
        assertThat(server.api()
                        .post("/v1/feeds/live/punctuation", Map.of("before", "noon"))
                        .status())
                .isEqualTo(400);
    }

    @Test
    void queriesAndDerivesFromAViewOnTheFiles() {
        putObject("viewed/a.csv", buildCsv(1));
        putObject("viewed/b.csv", buildCsv(2));
        server.sync();
        putObject("viewed/b.csv", buildCsv(20));
        server.sync();

        assertThat(server.queryRow("SELECT octets FROM viewed WHERE octets > 5"))
                .containsExactly(20L);
        assertThat(server.queryRow("SELECT octets FROM total")).containsExactly(21L);
    }

    @Test
    void runsTheExtractorThatTheOperatorRegistered() {
        putObject("packed/a.csv", buildCsv(7).replace(',', '#'));
        server.sync();

        assertThat(server.queryRow("SELECT octets FROM packed")).containsExactly(7L);
    }

    /** Times out before the listing that follows a reconnection could replace a missing notification. */
    private static void awaitValues(String table, Object... values) {
        List<List<Object>> expected =
                Stream.of(values).map(value -> List.of(value)).toList();
        Await.until(
                table + " to hold " + expected,
                Duration.ofSeconds(25),
                () -> server.queryRows("SELECT octets FROM " + table).equals(expected));
    }

    private static String buildDefinition(String directory) {
        return "files: " + directory + "/*.csv\ncolumns: {polled_at: timestamp, octets: bigint}\ntime: polled_at\n";
    }

    private static String buildCsv(int value) {
        return HEADER + "2025-01-01 00:00:00," + value + "\n";
    }

    private static void putObject(String path, String content) {
        byte[] bytes = content.getBytes(StandardCharsets.UTF_8);
        try {
            client.putObject(PutObjectArgs.builder()
                    .bucket(BUCKET)
                    .object("in/" + path)
                    .data(bytes, bytes.length)
                    .build());
        } catch (MinioException e) {
            throw new IllegalStateException(e);
        }
    }
}
