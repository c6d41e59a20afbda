package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static dev.freshet.ingest.file.TestReplica.toHourRanges;
import static dev.freshet.ingest.file.TestReplica.toInstant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class CorrectionsTest extends SingleReplicaTest {
    @Test
    void replacementStampsOnlyDifferingPartitions() throws IOException {
        replica.writeFile("polls/a.csv", buildCsv(1, 2, 3));
        replica.writeFile("polls/b.csv", buildCsv(2, 4));
        replica.defineTable();
        replica.sync();
        replica.writeFile("polls/c.csv", buildCsv(1, 3));
        long version = replica.sync();
        List<DataObject> before = replica.getDirectory().published().objects().getAll();

        replica.writeFile("polls/a.csv", buildCsv(1, 3, 7));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 1, 2, 3, 3, 4, 7);
        assertThat(replica.findChangedRanges(version)).isEqualTo(toHourRanges(2, 7));
        assertThat(replica.getDirectory().published().objects().getAll())
                .filteredOn(before::contains)
                .extracting(DataObject::rows)
                .containsExactly(2L);
    }

    @Test
    void commitsNothingForIdenticalContentEvenAfterRestart() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        long version = replica.sync();

        replica.writeFile("polls/a.csv", buildCsv(1));
        assertThat(replica.sync()).isEqualTo(version);
        restartReplica(ProgramRegistry.EMPTY);
        assertThat(replica.sync()).isEqualTo(version);
    }

    @Test
    void detectsReplacementWithSameSizeAndModificationTime() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();
        replica.close();
        Path file = replica.root.resolve("polls/a.csv");
        var modified = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(Files.writeString(file, buildCsv(2)), modified);

        replica = new TestReplica(home);
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(2);
    }

    @Test
    void keepsEarlierRowsWhileReplacementFails() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();

        replica.writeFile("polls/a.csv", "other,columns\n1,2\n");
        replica.writeFile("polls/b.csv", buildCsv(5));
        replica.sync();
        assertThat(replica.getFile("polls/a.csv").error().orElseThrow()).contains("polled_at");
        assertThat(replica.selectValues()).containsExactly(1, 5);

        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();
        assertThat(replica.getFile("polls/a.csv").state()).isEqualTo(FileRecord.State.LOADED);
        assertThat(replica.selectValues()).containsExactly(1, 5);
    }

    @Test
    void replacesOnlyRejectsOfCorrectedFile() throws IOException {
        replica.writeFile("polls/a.csv", buildCsv(1, 2) + "never,1\n");
        replica.writeFile("polls/b.csv", buildCsv(1, 2) + "never,1\n");
        replica.defineTable();
        replica.sync();

        replica.writeFile("polls/a.csv", buildCsv(1, 2, 3) + "never,1\n");
        replica.sync();

        assertThat(replica.listRejects())
                .map(reject -> reject.substring(0, 13))
                .containsExactly("polls/a.csv:5", "polls/b.csv:4");
    }

    @Test
    void keepsFileRetractedUntilContentChanges() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.writeFile("polls/b.csv", buildCsv(2));
        long version = replica.sync();

        assertThat(replica.commands.retractFiles("polls", "polls/a.csv").rows()).isEqualTo(1);
        assertThat(replica.findChangedRanges(version)).isEqualTo(toHourRanges(1));
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.rebuildTable();
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(2);

        replica.writeFile("polls/a.csv", buildCsv(3));
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(2, 3);
        assertThatThrownBy(() -> replica.commands.retractFiles("polls", "a.csv"))
                .hasMessageContaining("no file at 'a.csv'");
    }

    @Test
    void retractsEveryFileUnderDirectory() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/x/a.csv", buildCsv(1));
        replica.writeFile("polls/x/b.csv", buildCsv(2));
        replica.writeFile("polls/xy.csv", buildCsv(3));
        replica.sync();

        assertThat(replica.commands.retractFiles("polls", "polls/x/").files()).isEqualTo(2);

        assertThat(replica.selectValues()).containsExactly(3);
    }

    @Test
    void retractsDeletedFileAndReloadsItOnReturn() throws IOException {
        replica.defineTable("on_delete: retract");
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();

        Files.delete(replica.root.resolve("polls/a.csv"));
        Await.until("the retraction", () -> replica.selectValues().isEmpty());
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1);
    }

    @Test
    void redefinitionReloadsExistingFilesAndKeepsRowsOfDeletedOnes() throws IOException {
        replica.writeFile("polls/a.csv", "polled_at,octets,router\n" + toInstant(1) + ",1,gone\n");
        replica.writeFile("polls/b.csv", "polled_at,octets,router\n" + toInstant(2) + ",2,kept\n");
        replica.defineTable();
        long version = replica.sync();
        Files.delete(replica.root.resolve("polls/a.csv"));

        replica.defineTableAs(TestReplica.POLLS.replace("bigint", "bigint, router: text") + "settle: 0s");
        replica.sync();

        assertThat(replica.selectColumn("router")).containsExactly(null, "kept");
        assertThat(replica.findChangedRanges(version)).isEqualTo(TimeRanges.ALL);
    }

    @Test
    void rebuildWithoutChangedRowsStampsNothing() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1, 2));
        long version = replica.sync();

        replica.rebuildTable();
        replica.sync();

        assertThat(replica.getFile("polls/a.csv").revision())
                .isEqualTo(replica.getTable().revision());
        assertThat(replica.selectValues()).containsExactly(1, 2);
        assertThat(replica.findChangedRanges(version)).isEqualTo(TimeRanges.NONE);
    }

    @Test
    void viewStoresNoObjectsAndStampsChangedFiles() throws IOException {
        replica.defineTable("load: false");
        replica.writeFile("polls/a b+c.csv", buildCsv(1));
        replica.writeFile("polls/b.csv", buildCsv(5));
        long version = replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 5);
        assertThat(replica.warehouse
                        .getStore()
                        .list(DataObject.getKeyPrefix(replica.getTable().id())))
                .isEmpty();
        assertThat(replica.getDirectory().published().findLeadingEdge()).contains(toInstant(5));

        replica.writeFile("polls/a b+c.csv", buildCsv(2));
        replica.sync();
        assertThat(replica.findChangedRanges(version)).isEqualTo(toHourRanges(1, 2));
        Files.delete(replica.root.resolve("polls/b.csv"));
        replica.sync();
        assertThat(replica.findChangedRanges(version)).isEqualTo(toHourRanges(1, 2, 5));

        replica.defineTable();
        replica.sync();
        Files.delete(replica.root.resolve("polls/a b+c.csv"));
        assertThat(replica.selectValues()).containsExactly(2);
    }

    @Test
    void rejectsTimeTravelInViewOnceFileContentHasChanged() throws IOException {
        replica.defineTable("load: false");
        replica.writeFile("polls/a.csv", buildCsv(1));
        Directory past = replica.getLog().getVersion(replica.sync());
        ThrowingCallable check = () -> replica.context
                .reader()
                .requireUnchangedFiles(
                        replica.getTable(), past, past.published().objects().getAll());

        replica.writeFile("polls/a.csv", buildCsv(1));
        assertThatCode(check).doesNotThrowAnyException();
        replica.writeFile("polls/a.csv", buildCsv(2));
        assertThatThrownBy(check).hasMessageContaining("'polls/a.csv' has since been changed");
    }

    @Test
    void keepsArrivalTimeOfRewrittenFileThroughRebuild() throws IOException {
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();
        Instant landedAt = replica.getFile("polls/a.csv").landedAt();

        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.rebuildTable();
        replica.sync();

        assertThat(replica.getFile("polls/a.csv").landedAt()).isEqualTo(landedAt);
    }
}
