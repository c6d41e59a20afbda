package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.landing.ExternalProgram;
import dev.freshet.landing.ProgramRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgramsTest extends SingleReplicaTest {
    @Test
    void runsExtractorWithoutShell() throws IOException {
        restartReplica(registerExtractor(Duration.ofMinutes(1), "sed", "s/#/,/", "{file}"));
        replica.defineTable("extract: mine");
        replica.writeFile("polls/a; touch $(echo b).csv", buildCsv(1, 2).replace(',', '#'));

        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2);
    }

    @Test
    void reportsExtractorStderrAndHidesServerEnvironment() throws IOException {
        restartReplica(registerExtractor(
                Duration.ofMinutes(1), "sh", "-c", "echo \"cannot read $FRESHET_PATH [$HOME]\" >&2; exit 3"));
        replica.defineTable("extract: mine");
        replica.writeFile("polls/a.csv", buildCsv(1));

        replica.sync();

        assertThat(replica.getFile("polls/a.csv").error())
                .contains("The program 'mine' exited with 3: cannot read polls/a.csv []");
    }

    @Test
    void retriesExtractorAfterTimeout() throws IOException {
        restartReplica(registerExtractor(Duration.ofMillis(100), "sleep", "600"));
        replica.defineTable("extract: mine");
        replica.writeFile("polls/a.csv", buildCsv(1));

        assertThatThrownBy(replica::sync).hasMessageContainingAll("time-out of 100ms", "is retried");
        assertThat(replica.getDirectory().getFileState().recentRecords().stream())
                .isEmpty();
    }

    @Test
    void retriesFileWhoseExtractorWasKilled() throws IOException {
        String script = "if mkdir \"$1\"; then kill -9 $$; fi; cat \"$2\"";
        restartReplica(registerExtractor(
                Duration.ofMinutes(1),
                "sh",
                "-c",
                script,
                "sh",
                home.resolve("first-attempt").toString(),
                "{file}"));
        replica.defineTable("extract: mine");
        replica.writeFile("polls/a.csv", buildCsv(1, 2));

        replica.sync();

        assertThat(home.resolve("first-attempt")).exists();
        assertThat(replica.selectValues()).containsExactly(1, 2);
    }

    @Test
    void unregisteredProgramStopsFeedWithoutFailingFiles() throws IOException {
        replica.defineTable("extract: sed");
        replica.writeFile("polls/a.csv", buildCsv(1));

        assertThatThrownBy(replica::sync).hasMessageContaining("freshet.extractors.sed.command");
        assertThat(replica.getDirectory().getFileState().recentRecords().stream())
                .isEmpty();
    }

    @Test
    void finderSelectsFilesInsideRootAndRetractsNone() throws IOException {
        Files.writeString(home.resolve("outside.csv"), buildCsv(9));
        restartReplica(new ProgramRegistry(createProgram(Duration.ofMinutes(1), "cat", "chosen.txt"), Map.of()));
        replica.writeFile("chosen.txt", "./polls/a.csv\npolls/../../outside.csv\npolls/absent.csv\n");
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.writeFile("polls/b.csv", buildCsv(2));
        replica.defineTable("finder: mine", "on_delete: retract");
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1);

        replica.writeFile("chosen.txt", replica.root.resolve("polls/b.csv") + "\n");
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2);
    }

    private static ProgramRegistry registerExtractor(Duration timeout, String... command) {
        return new ProgramRegistry(Map.of(), createProgram(timeout, command));
    }

    private static Map<String, ExternalProgram> createProgram(Duration timeout, String... command) {
        return Map.of("mine", new ExternalProgram("mine", List.of(command), timeout, Map.of()));
    }
}
