package dev.freshet.e2e.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Minio;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import dev.freshet.testkit.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DataFusion reads the objects that {@code /partitions} lists, from MinIO. {@code e2e/readers/run} runs it. */
class DataFusionProof {
    private static final String QUERY = """
            SELECT router, count(*) AS n, CAST(sum(octets) AS VARCHAR) AS octets, max(cpu) AS most, count(cpu) AS known,
                   CAST(sum(date_part('day', %1$s) * 24 + date_part('hour', %1$s)) AS BIGINT) AS hours
            FROM %2$s GROUP BY router ORDER BY router""";

    @TempDir
    Path directory;

    @Test
    void listsObjectsWithExactRowsAfterCorrection() throws IOException {
        try (Minio minio = Minio.start();
                Server server = new Server()
                        .withEnvironment(minio.environment())
                        .withArguments("--store", "s3://open/tables")) {
            IcebergTestTables.definePolls(server, "polls", "");
            server.start();
            IntStream.rangeClosed(1, 3).forEach(day -> IcebergTestTables.landDay(server, "polls", day, day));
            IcebergTestTables.landDay(server, "polls", 2, 22);

            for (Map.Entry<String, String> table :
                    Map.of("polls", "t", "polls_1h", "slot").entrySet()) {
                List<String> command = new ArrayList<>(List.of(
                        Tools.require("python3").toString(),
                        Project.getRoot()
                                .resolve("e2e/readers/datafusion_sql.py")
                                .toString(),
                        QUERY.formatted(table.getValue(), "objects")));
                server.api()
                        .get("/v1/tables/" + table.getKey() + "/partitions")
                        .requireSuccess()
                        .json()
                        .get("objects")
                        .forEach(object -> command.add(
                                "s3://open/tables/" + object.get("key").asText()));
                Map<String, String> environment = new HashMap<>(minio.environment());
                environment.putAll(Map.of("AWS_REGION", Minio.REGION, "AWS_EC2_METADATA_DISABLED", "true"));

                try (ChildProcess reader =
                        new ChildProcess(command, environment, directory.resolve(table.getKey() + ".log"))) {
                    assertThat(reader.awaitExit()).as(reader.readLog()).isZero();
                    String expected = server.query(QUERY.formatted(table.getValue(), table.getKey()))
                            .get("rows")
                            .toString();
                    assertThat(SparkProcess.JSON.readTree(reader.readLog()))
                            .hasSize(7)
                            .isEqualTo(SparkProcess.JSON.readTree(expected));
                }
            }
        }
    }
}
