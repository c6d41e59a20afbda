package dev.freshet.scheduler.dispatch;

import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHour;
import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The order, size and placement of jobs. */
class JobSelectorTest {
    @Test
    void usesOnlyFreeTracksAndMergesWaitingRanges() {
        SchedulerFixture fixture = new SchedulerFixture(1, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));
        fixture.load("raw", getHour(0));
        Job first = fixture.decideSingleJob();
        fixture.load("raw", getHour(1));
        fixture.load("raw", getHour(5));
        assertThat(fixture.decide()).isEmpty();

        fixture.finishJob(first);
        assertThat(fixture.decideSingleJob().ranges()).isEqualTo(TimeRanges.of(getHour(1), getHour(5)));
    }

    @Test
    void placesShortJobsByCacheAndSpreadsLongJobs() {
        SchedulerFixture fixture = new SchedulerFixture(
                2, TableBuilder.of("raw"), TableBuilder.of("a", "raw"), TableBuilder.of("b", "raw"));
        fixture.addWorker("other", 2);
        fixture.load("raw", getHour(0));
        assertThat(fixture.runUntilIdle().stream().map(Job::worker).distinct()).hasSize(1);

        fixture.warehouse.loadFile("raw", getHour(1), 50 * SchedulerFixture.ROWS_PER_SECOND);
        assertThat(fixture.decide().stream().map(Job::worker).distinct()).hasSize(2);
    }

    @Test
    void inheritsPriorityFromDependents() {
        SchedulerFixture fixture = new SchedulerFixture(
                1,
                TableBuilder.of("raw"),
                TableBuilder.of("rival", "raw").priority(5),
                TableBuilder.of("step", "raw"),
                TableBuilder.of("top", "step").priority(10));
        fixture.load("raw", getHour(0));

        assertThat(fixture.runUntilIdle()).extracting(Job::tableId).containsExactly("step", "top", "rival");
    }

    @Test
    void prefersShorterJobAtEqualPriority() {
        SchedulerFixture fixture = new SchedulerFixture(
                1, TableBuilder.of("raw"), TableBuilder.of("slow", "raw"), TableBuilder.of("quick", "raw"));
        for (int round = 0; round < 2; round++) {
            fixture.load("raw", getHour(round));
            for (int i = 0; i < 2; i++) {
                Job job = fixture.decideSingleJob();
                fixture.finishJob(job, Duration.ofMillis(job.tableId().equals("slow") ? 900 : 20));
            }
            fixture.advanceClock(Duration.ofSeconds(5));
        }
        fixture.restart();
        fixture.load("raw", getHour(2));

        assertThat(fixture.runUntilIdle()).extracting(Job::tableId).containsExactly("quick", "slow");
    }

    @Test
    void splitsBackfillNewestFirst() {
        SchedulerFixture fixture = new SchedulerFixture(1, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));
        fixture.warehouse.loadFile("raw", getHours(0, 500), SchedulerFixture.ROWS_PER_SECOND / 10);

        List<Job> parts = fixture.runUntilIdle();

        assertThat(parts).extracting(job -> job.ranges().getStart()).isSortedAccordingTo(Comparator.reverseOrder());
        assertThat(parts.subList(5, parts.size() - 1))
                .hasSizeGreaterThan(20)
                .allSatisfy(job ->
                        assertThat(fixture.getRunTime(job)).isBetween(Duration.ofMillis(700), Duration.ofMillis(2000)));
        assertThat(fixture.warehouse.getPropagation("a").findStaleRanges().isEmpty())
                .isTrue();
    }

    @Test
    void doesNotSplitUnboundedTable() {
        SchedulerFixture fixture = new SchedulerFixture(
                2, TableBuilder.of("raw"), TableBuilder.of("a").addSource("raw", Bounds.all()));
        fixture.warehouse.loadFile("raw", getHours(0, 100), SchedulerFixture.ROWS_PER_SECOND);

        assertThat(fixture.runUntilIdle()).extracting(Job::ranges).containsExactly(TimeRanges.ALL);
    }

    @Test
    void reservesTrackForLiveUpdatesDuringBackfill() {
        SchedulerFixture fixture = new SchedulerFixture(3, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));
        fixture.load("raw", getHour(1000));
        fixture.runUntilIdle();
        fixture.warehouse.loadFile("raw", getHours(0, 500), SchedulerFixture.ROWS_PER_SECOND);

        for (int minute = 0; minute < 10; minute++) {
            fixture.decide();
            assertThat(fixture.getRunningJobs()).hasSize(2);
            fixture.load("raw", getHour(1001 + minute));
            Job live = fixture.decideSingleJob();
            assertThat(live.ranges()).isEqualTo(TimeRanges.of(getHour(1001 + minute)));
            fixture.advanceClock(Duration.ofSeconds(1));
            fixture.getRunningJobs().forEach(fixture::finishJob);
        }
    }

    @Test
    void givesAllTracksToBackfillWithoutShortJobs() {
        SchedulerFixture fixture = new SchedulerFixture(3, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));
        fixture.warehouse.loadFile("raw", getHours(0, 500), SchedulerFixture.ROWS_PER_SECOND);

        List<Job> parts = fixture.decide();

        assertThat(parts).hasSize(3);
        assertThat(parts.get(0).ranges().overlaps(parts.get(1).ranges())).isFalse();
    }

    @Test
    void startsLowPriorityJobAfterMaxQueueTime() {
        SchedulerFixture fixture = new SchedulerFixture(
                1,
                TableBuilder.of("busy"),
                TableBuilder.of("calm"),
                TableBuilder.of("vip", "busy").priority(1e9),
                TableBuilder.of("poor", "calm"));
        fixture.load("calm", getHour(0));
        Instant since = fixture.now;
        Job job;
        int round = 0;
        do {
            fixture.load("busy", getHour(round++));
            job = fixture.decideSingleJob();
            fixture.advanceClock(Duration.ofSeconds(10));
            fixture.finishJob(job);
        } while (job.tableId().equals("vip") && round < 200);

        assertThat(job.tableId()).isEqualTo("poor");
        assertThat(Duration.between(since, fixture.now).minus(SchedulingPolicy.DEFAULT.maxQueueTime()))
                .isBetween(Duration.ZERO, Duration.ofSeconds(30));
    }

    @Test
    void runsExpiryWhileUpdatesSaturateTrack() {
        SchedulerFixture fixture = new SchedulerFixture(
                1,
                TableBuilder.of("old").keep(Duration.ofHours(2)),
                TableBuilder.of("busy"),
                TableBuilder.of("a", "busy"));
        fixture.load("old", getHours(0, 48));

        for (int second = 0; second < 10; second++) {
            fixture.load("busy", getHour(second));
            fixture.decideSingleJob();
            fixture.advanceClock(Duration.ofSeconds(1));
            fixture.getRunningJobs().forEach(fixture::finishJob);
        }

        assertThat(fixture.countJobs(Job.Kind.TIDY, "old")).isEqualTo(1);
    }

    @Test
    void collectsGarbageOnlyAfterTimeTravelWindow() {
        SchedulerFixture fixture = new SchedulerFixture(1, TableBuilder.of("raw"));
        fixture.load("raw", getHour(0));
        Instant changed = fixture.now;
        List<Duration> collectedAfter = new ArrayList<>();
        for (int step = 0; step < 30 * 12; step++) {
            fixture.now = fixture.now.plus(Duration.ofMinutes(5));
            fixture.advanceClock(Duration.ofSeconds(1));
            fixture.decide();
            if (fixture.countJobs(Job.Kind.COLLECT, "raw") > collectedAfter.size()) {
                collectedAfter.add(Duration.between(changed, fixture.now));
            }
        }

        assertThat(collectedAfter)
                .isNotEmpty()
                .allSatisfy(wait -> assertThat(wait).isBetween(Duration.ofHours(24), Duration.ofHours(25)));
    }
}
