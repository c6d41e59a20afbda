package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test runs one interleaving in which a simpler protocol would lose or corrupt an update. */
class InterleavingsTest extends InterleavingFixture {
    @BeforeEach
    void createThreeLevels() {
        warehouse.define(SimulatedTable.raw("b"));
        warehouse.define(SimulatedTable.derived("s", Formula.sums("b", Formula.HOURS)));
        warehouse.define(
                SimulatedTable.derived("d", Formula.sums("s", Formula.DAYS)).withPartition(Duration.ofDays(1)));
        load("b", "first", row(0, 1));
        update("s", "d");
    }

    @Test
    void staysStaleIfSourceChangesDuringUpdate() {
        load("b", "one", row(1, 10));
        runJob(Job.Kind.UPDATE, "s", TimeRanges.ALL, () -> load("b", "two", row(1.5, 100)));
        assertThat(findStaleRanges("s")).isEqualTo(hours(1, 2));
        update("s");
        assertEqualsRecomputation("s");
    }

    @Test
    void staysStaleIfUpdateReadOldSourceVersion() {
        load("b", "one", row(1, 10));
        update("s");
        load("b", "two", row(2, 100));
        runJob(Job.Kind.UPDATE, "s", TimeRanges.ALL, () -> update("d"));
        assertThat(findStaleRanges("d")).isEqualTo(hours(0, 24));
        update("d");
        assertEqualsRecomputation("d");
    }

    @Test
    void propagatesPartitionComputedOutOfOrder() {
        load("b", "one", row(1, 10));
        load("b", "two", row(2, 100));
        runJob(Job.Kind.UPDATE, "s", hours(2, 3), () -> {});
        update("d");
        runJob(Job.Kind.UPDATE, "s", hours(1, 2), () -> {});
        update("d");
        assertEqualsRecomputation("d");
    }

    @Test
    void stampsWithCommitVersion() {
        load("b", "one", row(1, 10), row(2, 100));
        JobEnded.Result slow = runJob(Job.Kind.UPDATE, "s", hours(1, 2), () -> {
            runJob(Job.Kind.UPDATE, "s", hours(2, 3), () -> {});
            update("d");
        });
        assertThat(slow).as("disjoint work survives the lost race").isEqualTo(JobEnded.Result.DONE);
        update("d");
        assertEqualsRecomputation("d");
    }

    @Test
    void recordsPinnedVersionsInVector() {
        load("b", "one", row(1, 10));
        long pinned = warehouse.getLog("b").fetchLatest().version();
        runJob(Job.Kind.UPDATE, "s", TimeRanges.ALL, () -> load("b", "two", row(5, 100)));
        assertThat(warehouse.getLog("s").fetchLatest().published().vectors().getEntries())
                .extracting(
                        run -> run.value().getVersion(warehouse.getTable("b").id()))
                .containsExactly(pinned);
        assertThat(findStaleRanges("s")).isEqualTo(hours(5, 6));
    }

    @Test
    void propagatesEmptiedRange() {
        load("b", "one", row(30, 10));
        update("s", "d");
        load("b", "one");
        update("s", "d");
        assertThat(warehouse.readRows("d")).containsExactly(row(0, 1));
    }

    @Test
    void rejectsCommitWithOlderVector() {
        load("b", "one", row(1, 10));
        // The newer computation has no rows, so no object conflicts with the older one.
        JobEnded.Result older = runJob(Job.Kind.UPDATE, "s", TimeRanges.ALL, () -> {
            load("b", "one");
            update("s");
        });
        assertThat(older).isEqualTo(JobEnded.Result.MORE);
        assertEqualsRecomputation("s");
    }

    @Test
    void tracksEachUnionMemberSeparately() {
        warehouse.define(SimulatedTable.raw("quiet"));
        warehouse.define(SimulatedTable.derived("both", Formula.union("b", "quiet")));
        IntStream.range(0, 10).forEach(file -> load("b", "busy" + file, row(1, file)));
        update("both");
        load("quiet", "rare", row(1, 1000));
        assertThat(warehouse.getLog("quiet").fetchLatest().version())
                .isLessThan(warehouse.getLog("b").fetchLatest().version());
        update("both");
        assertEqualsRecomputation("both");
    }

    @Test
    void mergingStampsPreservesStaleness() {
        warehouse.define(warehouse.getDefinition("b").withRollup(Duration.ofHours(2), Duration.ofDays(1)));
        IntStream.range(1, 100).forEach(hour -> load("b", "file" + hour, row(hour, hour)));
        update("s");
        load("b", "late", row(50.5, 1000));
        runToCompletion(Job.Kind.TIDY, "b");
        TableContents compacted = warehouse.getLog("b").fetchLatest().published();
        assertThat(compacted.stamps().getByTime().size()).isLessThan(10);
        assertThat(compacted.objects().size()).isLessThan(10);
        assertThat(findStaleRanges("s")).isEqualTo(hours(50, 51));
        update("s");
        assertEqualsRecomputation("s");
    }

    @Test
    void freezesRangeThatReadsExpiredRows() {
        warehouse.define(warehouse.getDefinition("b").withKeep(Duration.ofHours(10)));
        warehouse.define(SimulatedTable.derived("moving", Formula.moving("b", Duration.ofHours(5))));
        load("b", "more", row(12, 1), row(16, 2), row(30, 3));
        update("s", "moving");
        List<SimulatedRow> before = warehouse.readRows("moving");
        runToCompletion(Job.Kind.TIDY, "b");
        assertThat(warehouse.readRows("b")).containsExactly(row(16, 2), row(30, 3));
        assertThat(findStaleRanges("moving")).as("expiry is not a change").isEqualTo(TimeRanges.NONE);

        load("b", "late", row(15.5, 100));
        update("moving");
        assertThat(warehouse.getPropagation("moving").findFrozenRanges()).isEqualTo(TimeRanges.before(hour(20)));
        assertThat(warehouse.readRows("moving")).isEqualTo(before);
    }

    @Test
    void delaysExpiryForStaleDependentAndBacklog() {
        warehouse.define(warehouse.getDefinition("b").withKeep(Duration.ofHours(10)));
        load("b", "more", row(3, 2), row(100, 3));
        runToCompletion(Job.Kind.TIDY, "b");
        assertThat(warehouse.readRows("b")).contains(row(3, 2));

        update("s");
        warehouse
                .getLog("b")
                .commit(head -> Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetBacklog(true))));
        runToCompletion(Job.Kind.TIDY, "b");
        assertThat(warehouse.readRows("b")).contains(row(3, 2));

        load("b", "oldest", row(4, 5));
        update("s");
        runToCompletion(Job.Kind.TIDY, "b");
        assertThat(warehouse.readRows("b")).containsExactly(row(100, 3));
        assertEqualsRecomputation("s");
    }

    @Test
    void propagatesRowLoadedDuringExpiry() {
        warehouse.define(warehouse.getDefinition("b").withKeep(Duration.ofHours(10)));
        load("b", "more", row(3, 2), row(100, 3));
        update("s");
        runJob(Job.Kind.TIDY, "b", TimeRanges.ALL, () -> load("b", "late", row(5, 7)));
        update("s");
        assertEqualsRecomputation("s");
    }

    @Test
    void recreatedTableDoesNotReuseVersions() {
        warehouse.define(SimulatedTable.raw("other"));
        IntStream.range(0, 5).forEach(file -> load("other", "file" + file, row(1, file)));
        warehouse.define(SimulatedTable.derived("copy", Formula.copy("other")));
        update("copy");
        warehouse.drop("copy");
        warehouse.drop("other");
        warehouse.getLandingFiles("other").clear();
        warehouse.define(SimulatedTable.raw("other"));
        warehouse.define(SimulatedTable.derived("copy", Formula.copy("other")));
        load("other", "new", row(1, 99));
        update("copy");
        assertThat(warehouse.readRows("copy")).containsExactly(row(1, 99));
    }
}
