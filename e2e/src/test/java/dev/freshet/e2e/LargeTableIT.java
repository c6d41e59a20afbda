package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Minio;
import dev.freshet.testkit.Server;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A table on MinIO that is more than ten times the size of the cache. */
class LargeTableIT {
    private static final int FILE_COUNT = 6;
    private static final int ROWS_PER_FILE = 20_000;
    private static final int CACHE_BYTES = 100_000;

    @Test
    void queriesUpdatesChecksAndVerifiesTableLargerThanCache() {
        try (Minio minio = Minio.start();
                Server server = new Server()) {
            server.withEnvironment(minio.environment())
                    .withArguments("--store", "s3://large/warehouse")
                    .withJvmOptions("-Dfreshet.cache.size=" + CACHE_BYTES)
                    .define(
                            "events",
                            "{files: '*.csv', columns: {t: timestamp, id: bigint, v: bigint, note: text}, time: t, checks: {unique_id: {key: [id]}}}")
                    .define(
                            "ranks",
                            "{sql: 'SELECT t, id, rank() OVER (ORDER BY v, id) AS position FROM events', time: t}");
            Random random = new Random(1);
            long total = 0;
            for (int file = 0; file < FILE_COUNT; file++) {
                StringBuilder csv = new StringBuilder("t,id,v,note\n");
                for (int row = 0; row < ROWS_PER_FILE; row++) {
                    int value = random.nextInt();
                    total += value;
                    csv.append("2025-01-0%d 10:00:00,%d,%d,%x%n"
                            .formatted(file + 1, file * ROWS_PER_FILE + row, value, random.nextLong()));
                }
                server.land(file + ".csv", csv.toString());
            }
            server.start().sync();

            long rowCount = FILE_COUNT * ROWS_PER_FILE;
            assertThat(server.getTableStatus("events").get("bytes").asLong()).isGreaterThan(10L * CACHE_BYTES);
            assertThat(server.queryRow("SELECT count(*), sum(v)::BIGINT FROM events"))
                    .containsExactly(rowCount, total);
            assertThat(server.queryRows("FROM events LIMIT 1")).hasSize(1);
            assertThat(server.queryRow("SELECT max(position), count(DISTINCT note) FROM events JOIN ranks USING (id)"))
                    .containsExactly(rowCount, rowCount);
            Await.untilAsserted(() -> assertThat(server.queryRows("SELECT arg_max(state, version) FROM system.checks"))
                    .containsExactly(List.of("passed")));
            for (String table : List.of("events", "ranks")) {
                JsonNode result = server.api()
                        .post("/v1/tables/" + table + "/verify", "{}")
                        .requireSuccess()
                        .json();
                assertThat(result.get("ok").asBoolean()).as("%s", result).isTrue();
            }
        }
    }
}
