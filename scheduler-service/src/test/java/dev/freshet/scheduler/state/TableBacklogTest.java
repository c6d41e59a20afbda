package dev.freshet.scheduler.state;

import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHour;
import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.scheduler.dispatch.SchedulerFixture;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.status.StalenessExplanation;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Due ranges that must wait although a track is free. */
class TableBacklogTest {
    private static SchedulerFixture createDiamond() {
        return new SchedulerFixture(
                4,
                TableBuilder.of("raw"),
                TableBuilder.of("upper", "raw"),
                TableBuilder.of("lower", "upper"),
                TableBuilder.of("joined", "raw", "lower"));
    }

    @Test
    void computesDiamondOnce() {
        SchedulerFixture fixture = createDiamond();
        fixture.load("raw", getHour(0));

        assertThat(fixture.runUntilIdle()).extracting(Job::tableId).containsExactly("upper", "lower", "joined");
    }

    @Test
    void stopsWaitingForSourceAtTimeout() {
        SchedulerFixture fixture = createDiamond();
        fixture.load("raw", getHour(0));
        assertThat(fixture.decideSingleJob().tableId()).isEqualTo("upper");
        fixture.advanceClock(SchedulingPolicy.DEFAULT.sourceWaitTimeout().minusMillis(1));
        assertThat(fixture.decide()).isEmpty();

        fixture.advanceClock(Duration.ofMillis(1));
        assertThat(fixture.decideSingleJob().tableId()).isEqualTo("joined");
    }

    @Test
    void doesNotWaitForLaterFiles() {
        SchedulerFixture fixture = createDiamond();
        List<String> updated = new ArrayList<>();
        for (int file = 0; file < 12; file++) {
            fixture.load("raw", getHour(0));
            fixture.decide();
            fixture.advanceClock(Duration.ofMillis(20));
            fixture.getRunningJobs()
                    .forEach(job -> updated.add(fixture.finishJob(job).tableId()));
        }

        assertThat(updated).filteredOn("joined"::equals).hasSizeGreaterThanOrEqualTo(3);
    }

    @Test
    void delaysOnlyRangesAffectedByPendingSource() {
        SchedulerFixture fixture = new SchedulerFixture(
                4,
                TableBuilder.of("a"),
                TableBuilder.of("b"),
                TableBuilder.of("slow", "a"),
                TableBuilder.of("joined", "slow", "b"));
        fixture.load("a", getHour(0));
        fixture.decideSingleJob();
        fixture.load("b", getHours(0, 2));

        assertThat(fixture.decideSingleJob().ranges()).isEqualTo(TimeRanges.of(getHour(1)));
    }

    @Test
    void keepsRefreshPeriodAcrossRestartUnlessSynced() {
        SchedulerFixture fixture = new SchedulerFixture(
                2,
                TableBuilder.of("raw"),
                TableBuilder.of("a", "raw").refresh(new RefreshPolicy.Periodic(Duration.ofMinutes(5))));
        fixture.load("raw", getHour(0));
        assertThat(fixture.runUntilIdle()).hasSize(1);
        fixture.load("raw", getHour(1));
        fixture.advanceClock(Duration.ofMinutes(4));
        fixture.restart();
        assertThat(fixture.decide()).isEmpty();
        assertThat(fixture.explain("a").waitsOn()).isEqualTo(StalenessExplanation.WaitsOn.REFRESH);

        fixture.advanceClock(Duration.ofMinutes(1));
        assertThat(fixture.runUntilIdle()).hasSize(1);

        fixture.load("raw", getHour(2));
        assertThat(fixture.decide()).isEmpty();
        fixture.scheduler.requestImmediateRefresh("a", fixture.now);
        assertThat(fixture.decideSingleJob().ranges()).isEqualTo(TimeRanges.of(getHour(2)));
    }

    @Test
    void computesSafeTableUpToSafeEdge() {
        SchedulerFixture fixture = new SchedulerFixture(
                2, TableBuilder.of("raw"), TableBuilder.of("a", "raw").refresh(new RefreshPolicy.Safe()));
        fixture.load("raw", getHours(0, 3));
        assertThat(fixture.decide()).isEmpty();
        assertThat(fixture.explain("a").waitsOn()).isEqualTo(StalenessExplanation.WaitsOn.SAFE_EDGE);

        commitSafeEdge(fixture, getHour(2).start());
        assertThat(fixture.decideSingleJob().ranges())
                .isEqualTo(TimeRanges.before(getHour(2).start()));
    }

    @Test
    void startsMetadataJobForEdgeChange() {
        SchedulerFixture fixture = new SchedulerFixture(2, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));
        commitSafeEdge(fixture, getHour(2).start());

        assertThat(fixture.runUntilIdle()).extracting(Job::ranges).containsExactly(TimeRanges.NONE);
        assertThat(fixture.warehouse.getDirectory("a").marks().safeEdge())
                .contains(getHour(2).start());
    }

    @Test
    void startsNoJobForPausedTable() {
        SchedulerFixture fixture = new SchedulerFixture(2, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));
        fixture.redefine("a", table -> table.withPaused(true));
        fixture.load("raw", getHour(0));
        assertThat(fixture.decide()).isEmpty();

        fixture.redefine("a", table -> table.withPaused(false));
        assertThat(fixture.decideSingleJob().tableId()).isEqualTo("a");
    }

    @Test
    void waitsForSourceToPublishRevision() {
        SchedulerFixture fixture = new SchedulerFixture(
                4, TableBuilder.of("raw"), TableBuilder.of("a", "raw"), TableBuilder.of("b", "a", "raw"));
        fixture.redefine("a", table -> table.withRevision(2));
        fixture.load("raw", getHour(0));
        Job rebuild = fixture.decideSingleJob();
        fixture.advanceClock(Duration.ofMinutes(1));
        assertThat(fixture.decide()).isEmpty();

        fixture.finishJob(rebuild);
        assertThat(fixture.decideSingleJob().tableId()).isEqualTo("b");
    }

    @Test
    void serializesJobsOfSelfReferencingTable() {
        Bounds previousHour = Bounds.around(Duration.ofHours(1), Duration.ofHours(-1));
        SchedulerFixture fixture = new SchedulerFixture(
                4, TableBuilder.of("raw"), TableBuilder.of("balance", "raw").addSource("balance", previousHour));
        fixture.warehouse.loadFile("raw", getHours(0, 100), SchedulerFixture.ROWS_PER_SECOND);
        assertThat(fixture.decideSingleJob().ranges().getStart())
                .isEqualTo(getHour(0).start());

        fixture.load("raw", getHour(200));
        assertThat(fixture.decide()).isEmpty();
    }

    private static void commitSafeEdge(SchedulerFixture fixture, Instant edge) {
        fixture.warehouse.commit(
                "raw",
                head -> Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetSafeEdge(Optional.of(edge)))));
    }
}
