package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.FileIngestState;
import dev.freshet.model.directory.FileRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Feeds whose records are archived into segments after almost every commit. */
class FileArchiveTest {
    @TempDir
    Path home;

    @Test
    void matchesFilesUnderRandomChangesAndRestart() throws IOException {
        Random random = new Random(1);
        Map<String, Integer> valuesByPath = new TreeMap<>();
        for (int run = 0; run < 2; run++) {
            try (TestReplica replica = startReplica()) {
                if (run == 0) {
                    replica.defineTable();
                } else {
                    replica.rebuildTable();
                }
                for (int step = 0; step < 12; step++) {
                    String path = "polls/" + random.nextInt(9) + ".csv";
                    valuesByPath.put(path, random.nextInt(6));
                    replica.writeFile(path, buildCsv(valuesByPath.get(path)) + "never,0\n");
                    replica.sync();

                    List<Integer> expected =
                            valuesByPath.values().stream().distinct().sorted().toList();
                    FileIngestState state = replica.getDirectory().getFileState();
                    assertThat(replica.selectValues()).isEqualTo(expected);
                    assertThat(replica.listFiles())
                            .extracting(FileRecord::path)
                            .containsExactlyInAnyOrderElementsOf(valuesByPath.keySet());
                    assertThat(replica.listRejects()).hasSameSizeAs(expected);
                    assertThat(state.totals().loadedCount()).isEqualTo(expected.size());
                    assertThat(state.totals().countFiles()).isEqualTo(valuesByPath.size());
                    assertThat(state.recentRecords().size()).isLessThan(2);
                    assertThat(state.getSegments()).hasSizeLessThan(5);
                }
            }
        }
    }

    @Test
    void reloadsNothingAfterRestartAndRetractsArchivedFile() throws IOException {
        long version;
        try (TestReplica replica = startReplica()) {
            for (int i = 0; i < 70; i++) {
                replica.writeFile("polls/" + i + ".csv", buildCsv(i) + "never,0\n");
            }
            replica.defineTable();
            version = replica.sync();
        }
        try (TestReplica replica = startReplica()) {
            assertThat(replica.sync()).isEqualTo(version);
            assertThat(replica.getDirectory().getFileState().recentRecords().size())
                    .isZero();
            assertThat(replica.warehouse.getFileRecordStore().listReferencedKeys(replica.getDirectory()))
                    .contains(replica.getFile("polls/7.csv")
                            .rejects()
                            .orElseThrow()
                            .key());

            assertThat(replica.commands.retractFiles("polls", "polls/40.csv").rows())
                    .isEqualTo(1);
            assertThat(replica.selectValues()).hasSize(69).doesNotContain(40);
            assertThat(replica.getDirectory().getFileState().totals().loadedCount())
                    .isEqualTo(69);
        }
    }

    @Test
    void restoresArchiveFromCheckpoint() throws IOException {
        FileIngestState expected;
        try (TestReplica replica = startReplica()) {
            replica.writeFile("polls/good.csv", buildCsv(1));
            replica.writeFile("polls/bad.csv", "other,columns\n1,2\n");
            replica.defineTable();
            replica.sync();
            while (replica.warehouse
                    .getStore()
                    .list("tables/" + replica.getTable().id() + "/checkpoints/")
                    .isEmpty()) {
                replica.getLog()
                        .commit(head -> Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetBacklog(false))));
            }
            expected = replica.getDirectory().getFileState();
        }
        try (TestReplica replica = startReplica()) {
            replica.sync();
            FileIngestState restored = replica.getDirectory().getFileState();

            assertThat(restored.getSegments()).isNotEmpty().isEqualTo(expected.getSegments());
            assertThat(restored.totals()).isEqualTo(expected.totals());
            assertThat(restored.nextFileId()).isEqualTo(expected.nextFileId());
            assertThat(restored.problemFiles().values())
                    .extracting(FileRecord::path)
                    .containsExactly("polls/bad.csv");
            assertThat(replica.selectValues()).containsExactly(1);
        }
    }

    private TestReplica startReplica() throws IOException {
        return new TestReplica(home, ProgramRegistry.EMPTY, UnaryOperator.identity(), 2);
    }
}
