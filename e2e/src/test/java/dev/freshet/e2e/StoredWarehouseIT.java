package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores that were written elsewhere open as working warehouses. */
class StoredWarehouseIT {
    private static final String TOTALS = "SELECT sum(n), sum(octets) FROM daily";
    private static final String LATE_FILE = "polled_at,router,octets\n2025-01-01 00:30:00,r1,1000\n";

    /**
     * The archive is a store of format version 1 and must never be written again. It has 40 files of three good rows,
     * with the octets 1 to 120, a rejected row, a failed file, a failed check and checkpoints.
     */
    @Test
    void opensFormatOneStoreAndItsBackup(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("store");
        try (FileSystem archive =
                FileSystems.newFileSystem(Project.getRoot().resolve("e2e/src/test/resources/format-1.zip"))) {
            PathUtils.copyDirectory(archive.getPath("store"), store);
        }
        try (Server server =
                new Server().withArguments("--store", store.toString()).start()) {
            assertThat(server.queryRow(TOTALS)).containsExactly(120L, 7260L);
            assertThat(server.queryRows("SELECT path, line FROM system.rejects"))
                    .containsExactly(List.of("polls/7.csv", 5L));
            assertThat(server.queryRows("SELECT path FROM system.files WHERE state = 'failed'"))
                    .containsExactly(List.of("polls/broken.csv"));
            assertThat(server.queryRows("SELECT DISTINCT check_name FROM system.checks WHERE state = 'failed'"))
                    .contains(List.of("small"));
            assertThat(server.api()
                            .get("/iceberg/v1/namespaces/freshet/tables/polls")
                            .requireSuccess()
                            .json()
                            .at("/metadata/snapshots/0/summary/total-records")
                            .asLong())
                    .isEqualTo(120);
            server.land("polls/late.csv", LATE_FILE);
            server.sync();
            assertThat(server.queryRow(TOTALS)).containsExactly(121L, 8260L);
            server.process().stop();
            PathUtils.copyDirectory(store, folder.resolve("backup"));
        }
        try (Server restored =
                new Server().withArguments("--store", folder.resolve("backup").toString())) {
            restored.land("polls/late.csv", LATE_FILE);
            restored.land("polls/later.csv", LATE_FILE.replace("r1", "r2"));
            restored.start().sync();
            assertThat(restored.queryRow(TOTALS)).containsExactly(122L, 9260L);
            for (String table : List.of("polls", "hourly", "daily")) {
                assertThat(restored.api()
                                .post("/v1/tables/" + table + "/verify", "{}")
                                .requireSuccess()
                                .json()
                                .get("ok")
                                .asBoolean())
                        .isTrue();
            }
        }
    }

    /** The archive was written by the format-1 release, with each stored subtype, and has the rows that release returned. */
    @Test
    void readsEveryStoredTypeOfFormatOne(@TempDir Path directory) throws Exception {
        Path store = directory.resolve("store");
        JsonNode expectedRows;
        try (FileSystem archive =
                FileSystems.newFileSystem(Project.getRoot().resolve("e2e/src/test/resources/format-1-all-types.zip"))) {
            PathUtils.copyDirectory(archive.getPath("store"), store);
            expectedRows = new ObjectMapper().readTree(Files.readAllBytes(archive.getPath("expected.json")));
        }

        try (Server server = new Server()
                .withArguments("--store", store.toString())
                .withEnvironment(Map.of("FRESHET_EXTRACTORS_COPY_COMMAND", "cat"))
                .start()) {
            expectedRows.forEachEntry((table, rows) -> {
                assertThat(server.queryRows("SELECT r::VARCHAR FROM " + table + " r ORDER BY 1"))
                        .as(table)
                        .isEqualTo(rows.valueStream()
                                .map(row -> List.of(row.get(0).asText()))
                                .toList());
                server.api().get("/v1/tables/" + table + "/history").requireSuccess();
            });
            assertThat(server.queryRows("SELECT table_name FROM system.tables WHERE state = 'failing' ORDER BY 1"))
                    .containsExactly(List.of("gated"), List.of("narrow"), List.of("unlisted"));
            assertThat(server.queryRow("SELECT count(DISTINCT check_name) FROM system.checks WHERE kind <> 'watch'"))
                    .containsExactly(6L);
        }
    }
}
