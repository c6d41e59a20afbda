package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.testkit.Await;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.api.Test;

class DiscoveryTest extends SingleReplicaTest {
    @Test
    void findsFilesInNewDirectoriesWithoutScan() throws IOException {
        replica.defineTable();
        replica.sync();

        replica.writeFile("polls/2025/01/b.csv", buildCsv(1));
        Await.until("the first file", () -> replica.selectValues().size() == 1);
        replica.writeFile("polls/1999/a.csv", buildCsv(2));
        replica.writeFile("polls/2025/01/a.csv", buildCsv(3));

        Await.untilAsserted(() -> assertThat(replica.selectValues()).containsExactly(1, 2, 3));
    }

    @Test
    void loadsManyFilesAsOneCommitThatStampsOnlyTheirPartitions() throws IOException {
        for (int i = 0; i < 30; i++) {
            replica.writeFile("polls/" + i + ".csv", buildCsv(2 * i));
        }
        replica.defineTable();

        long version = replica.sync();

        assertThat(replica.getLog().readCommits(0, version))
                .filteredOn(commit -> commit.kind() == Commit.Kind.LOAD)
                .singleElement()
                .satisfies(commit -> {
                    assertThat(commit.getChangedRanges())
                            .isEqualTo(TestReplica.toHourRanges(
                                    IntStream.range(0, 30).map(i -> 2 * i).toArray()));
                    assertThat(commit.work().orElseThrow().rowsWritten()).isEqualTo(30);
                });
    }

    @Test
    void scanOfLargeFeedIncludesJustLandedFiles() throws IOException {
        Path old = Files.createDirectories(replica.root.resolve("polls/old"));
        for (int i = 0; i <= FeedScanner.MAX_QUICK_LISTING_FILE_COUNT; i++) {
            Files.writeString(old.resolve(i + ".csv"), buildCsv());
        }
        replica.defineTable();
        replica.sync();

        for (int i = 1; i <= 10; i++) {
            replica.writeFile((i % 2 == 0 ? "polls/old/new" : "polls/" + i + "/deep/new") + i + ".csv", buildCsv(i));
            assertThat(replica.getLog()
                            .getVersion(replica.sync())
                            .published()
                            .objects()
                            .getRowCount())
                    .isEqualTo(i);
        }
    }

    @Test
    void skipsHiddenNamesDefinitionsAndPathsOutsideRoot() throws IOException {
        Path outside =
                Files.writeString(Files.createDirectory(home.resolve("outside")).resolve("secret.csv"), buildCsv(9));
        for (String path : List.of("a.csv", ".b.csv", "c.csv.tmp", "d.part", ".hidden/e.csv", "tables/f.csv")) {
            replica.writeFile(path, buildCsv(1));
        }
        Files.createSymbolicLink(replica.root.resolve("out.csv"), outside);
        Files.createSymbolicLink(replica.root.resolve("folder"), outside.getParent());
        Files.createSymbolicLink(replica.root.resolve("own.csv"), replica.root.resolve("tables/f.csv"));
        Files.createSymbolicLink(replica.root.resolve("loop"), replica.root.resolve("loop"));
        replica.defineTableAs(TestReplica.POLLS.replace("polls/**", "**") + "settle: 0s");

        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1);
        assertThat(replica.listFiles()).extracting(FileRecord::path).containsExactly("a.csv", "out.csv", "own.csv");
        assertThat(replica.getFile("out.csv").error().orElseThrow()).contains("leads out of the landing area");
    }

    @Test
    void reportsFeedDirectoryThatLinksOutsideRoot() throws IOException {
        Files.createSymbolicLink(replica.root.resolve("polls"), Files.createDirectory(home.resolve("outside")));
        replica.defineTable();

        assertThatThrownBy(replica::sync).hasMessageContaining("link that leads out");
    }

    @Test
    void showsASettlingFileAsWaitingButLoadsAnUploadAtOnce() throws IOException {
        replica.defineTableAs(TestReplica.POLLS + "settle: 1h");
        replica.writeFile("polls/slow.csv", buildCsv(1));
        Await.until("the report", () -> replica.listFiles().size() == 1);
        CompletableFuture<Long> scan = replica.startScan();

        replica.commands.uploadFile(
                "polls", "polls/up.csv", new ByteArrayInputStream(buildCsv(2).getBytes(StandardCharsets.UTF_8)));

        Await.untilAsserted(() -> assertThat(replica.selectValues()).containsExactly(2));
        assertThat(replica.getFile("polls/slow.csv").state()).isEqualTo(FileRecord.State.WAITING);
        assertThat(scan).isNotDone();
    }

    @Test
    void loadsAFileThatIsWrittenInPiecesOnceAndWhole() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", "");
        for (char next : buildCsv(10, 200, 3000).toCharArray()) {
            replica.appendToFile("polls/a.csv", String.valueOf(next));

            if (next == '\n') {
                replica.sync();
            }
        }

        assertThat(replica.selectValues()).containsExactly(10, 200, 3000);
        assertThat(replica.listRejects()).isEmpty();
    }

    @Test
    void holdsFilesWhileTheTableIsPaused() throws IOException {
        replica.defineTable();
        replica.alterTable(table -> table.withPaused(true));
        replica.sync();
        replica.writeFile("polls/a.csv", buildCsv(1));

        assertThatThrownBy(replica::sync).hasMessageContaining("paused");
        assertThat(replica.selectValues()).isEmpty();

        replica.alterTable(table -> table.withPaused(false));
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1);
    }

    @Test
    void reportsAMissingLandingRootUntilItIsBack() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();

        Files.move(replica.root, home.resolve("away"));
        assertThatThrownBy(replica::sync).hasMessageContaining("is missing");
        assertThat(replica.getDirectory().marks().feedError()).isPresent();

        Files.move(home.resolve("away"), replica.root);
        replica.sync();
        assertThat(replica.getDirectory().marks().feedError()).isEmpty();
    }

    @Test
    void reportsEmptyMountPointAsFaultWithoutRetracting() throws IOException {
        replica.defineTable("on_delete: retract");
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.writeFile("polls/b.csv", buildCsv(2));
        replica.sync();

        Files.move(replica.root.resolve("polls"), home.resolve("volume"));
        replica.writeFile("polls/stray.csv", buildCsv(3));
        assertThatThrownBy(replica::sync).hasMessageContaining("unmounted");
        restartReplica(ProgramRegistry.EMPTY);
        assertThatThrownBy(replica::sync).hasMessageContaining("unmounted");
        assertThat(replica.selectValues()).containsExactly(1, 2);

        FileUtils.deleteDirectory(replica.root.resolve("polls").toFile());
        Files.move(home.resolve("volume"), replica.root.resolve("polls"));
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2);
    }

    @Test
    void keepsEarlierFileAfterOversizedOrInterruptedUpload() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        InputStream tooLarge = new ByteArrayInputStream(new byte[TestReplica.MAX_UPLOAD_BYTES + 1]);

        assertThatThrownBy(() -> replica.commands.uploadFile("polls", "polls/a.csv", tooLarge))
                .hasMessageContaining("largest-upload");
        assertThatThrownBy(() -> replica.commands.uploadFile("polls", "polls/a.csv", new BrokenInputStream()))
                .hasMessageContaining("was interrupted");

        assertThat(replica.root.resolve("polls").toFile().list()).containsExactly("a.csv");
        assertThat(replica.root.resolve("polls/a.csv")).hasContent(buildCsv(1));
    }

    @Test
    void rejectsUploadsToExcludedPaths() {
        replica.defineTableAs(TestReplica.POLLS.replace("polls/**", "**"));

        for (String path : List.of("../a.csv", "/a.csv", "a/../../b.csv", "tables/polls.yaml", ".freshet/x", "a.tmp")) {
            assertThatThrownBy(() -> replica.commands.uploadFile("polls", path, InputStream.nullInputStream()))
                    .hasMessageContaining("would never be read");
        }
        assertThat(replica.root).isEmptyDirectory();
    }
}
