package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, through the launcher, against a real server. */
class CommandsIT {
    private static final String HOURLY = """
            sql: SELECT date_trunc('hour', polled_at) AS slot, sum(octets) AS octets FROM polls GROUP BY ALL
            time: slot
            """;

    @TempDir
    Path directory;

    private Server server;

    @BeforeEach
    void start() {
        server = new Server()
                .define(
                        "polls",
                        "{files: polls/*.csv, columns: {polled_at: timestamp, octets: bigint}, time: polled_at}")
                .define("hourly", HOURLY)
                .start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private String runCli(int exitCode, String... arguments) throws IOException {
        Map<String, String> environment =
                Map.of("FRESHET_URL", server.api().url().toString());
        try (ChildProcess child = new ChildProcess(
                Project.createLauncherCommand(List.of(arguments)),
                environment,
                Files.createTempFile(directory, "run", ".log"))) {
            assertThat(child.awaitExit()).as(child::readLog).isEqualTo(exitCode);
            return child.readLog();
        }
    }

    @Test
    void runsTableLifecycleCommands() throws IOException {
        server.land("polls/a.csv", "polled_at,octets\n2025-01-01 10:05:00,9007199254740993\n");
        server.land("polls/b.csv", "polled_at,octets\n2025-01-01 11:05:00,7\n");
        runCli(0, "sync");
        assertThat(runCli(0, "sql", "FROM hourly WHERE octets > ?", "-p", "7"))
                .contains("2025-01-01T10:00:00Z  9007199254740993\n1 row in");
        assertThat(runCli(1, "sql", "FROM hourl")).contains("Did you mean 'hourly'?");
        assertThat(runCli(0, "status", "--format", "csv")).contains("hourly,derived,current,2,");

        Files.createDirectories(directory.resolve("tables"));
        Files.writeString(
                directory.resolve("tables/hourly.yaml"), HOURLY.replace("AS octets", "AS octets, count(*) AS n"));
        assertThat(runCli(0, "plan", directory.toString()))
                .contains(
                        "hourly is rebuilt, for a change of sql, columns",
                        "computes 2 partitions",
                        "Nothing was applied");
        runCli(0, "apply", directory.toString());
        runCli(0, "retract", "polls", "polls/a.csv");
        runCli(0, "rebuild", "polls");
        server.sync();
        assertThat(runCli(0, "sql", "--format", "csv", "SELECT octets, n FROM hourly")
                        .lines())
                .containsExactly("octets,n", "7,1");
        assertThat(runCli(0, "verify", "hourly")).contains("equals a computation from scratch");

        runCli(0, "pause", "hourly");
        assertThat(runCli(0, "status", "hourly")).containsPattern("why +.*paused");
        runCli(0, "resume", "hourly");
        assertThat(runCli(1, "drop", "polls")).contains("read by the SQL or checks of hourly");
        runCli(0, "drop", "hourly");
    }
}
