package dev.freshet.scheduler.dispatch;

import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHour;
import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.CancelJob;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.status.StalenessExplanation;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Failing SQL, lost messages, and workers and schedulers that die. */
class SchedulerFailureTest {
    private final SchedulerFixture fixture =
            new SchedulerFixture(2, TableBuilder.of("raw"), TableBuilder.of("a", "raw"));

    @Test
    void retriesFailingRangeWithExponentialBackoff() {
        fixture.load("raw", getHour(0));
        List<Integer> triedAt = new ArrayList<>();
        for (int second = 0; second < 80; second++) {
            for (Job job : fixture.decide()) {
                triedAt.add(second);
                fixture.failJob(job, "bad cast");
                assertThat(fixture.decide()).isEmpty();
            }
            fixture.advanceClock(Duration.ofSeconds(1));
        }

        assertThat(triedAt).containsExactly(0, 5, 15, 35, 75);
    }

    @Test
    void isolatesFailingRangeAndRetriesOnSourceChange() {
        fixture.load("raw", getHour(0));
        fixture.failJob(fixture.decideSingleJob(), "bad cast");
        fixture.load("raw", getHour(1));
        assertThat(fixture.runUntilIdle()).extracting(Job::ranges).containsExactly(TimeRanges.of(getHour(1)));
        assertThat(fixture.listConditions()).containsExactly("table_failing a");

        fixture.load("raw", getHour(0));
        assertThat(fixture.runUntilIdle()).extracting(Job::ranges).containsExactly(TimeRanges.of(getHour(0)));
        assertThat(fixture.listConditions()).isEmpty();
    }

    @Test
    void backsOffAndReportsRepeatedInterruptions() {
        fixture.load("raw", getHour(0));
        int attemptCount = 0;
        for (int step = 0; step < 1000; step++) {
            for (Job job : fixture.decide()) {
                fixture.endJob(job, JobEnded.Result.INTERRUPTED);
                attemptCount++;
            }
            fixture.advanceClock(Duration.ofMillis(10));
        }

        assertThat(attemptCount).isBetween(5, 12);
        assertThat(fixture.explain("a").reason()).contains("the disk is full");
    }

    @Test
    void resendsLostJob() {
        fixture.load("raw", getHour(0));
        Job lost = fixture.decideSingleJob();
        fixture.dropJob(lost);
        fixture.advanceClock(Duration.ofSeconds(5));

        Job again = fixture.decideSingleJob();
        assertThat(again.ranges()).isEqualTo(lost.ranges());
        assertThat(again.queueTime()).isEqualTo(Duration.ofSeconds(5));
    }

    @Test
    void ignoresDuplicateEndAndLateHeartbeat() {
        fixture.load("raw", getHour(0));
        JobEnded end = fixture.finishJob(fixture.decideSingleJob());
        fixture.scheduler.onHeartbeat(new WorkerStatus(SchedulerFixture.WORKER, 1, List.of(end.jobId())), fixture.now);
        fixture.load("raw", getHour(1));
        fixture.decideSingleJob();

        fixture.scheduler.onJobEnded(end, fixture.now);
        fixture.load("raw", getHour(2));
        assertThat(fixture.decide()).isEmpty();
    }

    @Test
    void doesNotRepeatJobWhoseEndPrecedesItsCommit() {
        fixture.load("raw", getHour(0));
        Job job = fixture.decideSingleJob();
        long next = fixture.warehouse.getDirectory("a").version() + 1;
        fixture.scheduler.onJobEnded(
                new JobEnded(job.id(), job.worker(), "a", next, JobEnded.Result.DONE, Duration.ZERO, Optional.empty()),
                fixture.now);

        assertThat(fixture.decide()).isEmpty();
    }

    @Test
    void reassignsJobOfDeadWorker() {
        fixture.load("raw", getHour(0));
        Job first = fixture.decideSingleJob();
        fixture.killWorker(SchedulerFixture.WORKER);
        fixture.addWorker("other", 1);
        fixture.advanceClock(Duration.ofSeconds(7));
        fixture.decide();
        fixture.advanceClock(Duration.ofSeconds(1));

        Job second = fixture.decideSingleJob();
        assertThat(second.worker()).isEqualTo("other");
        assertThat(second.ranges()).isEqualTo(first.ranges());
    }

    @Test
    void cancelsAndReassignsTimedOutJob() {
        fixture.load("raw", getHour(0));
        Job hung = fixture.decideSingleJob();
        fixture.advanceClock(SchedulingPolicy.DEFAULT.minJobTimeout().minusSeconds(1));
        fixture.runUntilIdle();
        assertThat(fixture.sent).doesNotContain(new CancelJob(hung.id()));

        fixture.advanceClock(Duration.ofSeconds(2));
        fixture.runUntilIdle();
        fixture.advanceClock(Duration.ofSeconds(1));
        fixture.runUntilIdle();
        assertThat(fixture.sent).contains(new CancelJob(hung.id()));
        assertThat(fixture.warehouse.getPropagation("a").findStaleRanges().isEmpty())
                .isTrue();
    }

    @Test
    void cancelsJobOfPreviousRevision() {
        fixture.load("raw", getHour(0));
        Job runaway = fixture.decideSingleJob();
        fixture.redefine("a", table -> table.withRevision(2));
        fixture.runUntilIdle();
        fixture.advanceClock(Duration.ofSeconds(1));
        fixture.runUntilIdle();

        assertThat(fixture.sent).contains(new CancelJob(runaway.id()));
        assertThat(fixture.warehouse.getDirectory("a").published().revision()).isEqualTo(2);
    }

    @Test
    void quarantinesPartitionThatCrashesWorkers() {
        fixture.load("raw", getHours(0, 16));
        int crashCount = 0;
        for (int second = 0; second < 240; second++) {
            for (Job job : fixture.decide()) {
                if (job.ranges().overlaps(getHour(5))) {
                    assertThat(fixture.getRunningJobs())
                            .as("jobs beside the suspect")
                            .hasSize(1);
                    fixture.killWorker(job.worker());
                    fixture.addWorker("replacement" + crashCount++, 2);
                } else {
                    fixture.finishJob(job);
                }
            }
            fixture.advanceClock(Duration.ofSeconds(1));
        }

        Propagation propagation = fixture.warehouse.getPropagation("a");
        assertThat(crashCount)
                .as("two over the whole, one over hours 4 to 8, one over the hour")
                .isEqualTo(4);
        assertThat(propagation.findStaleRanges()).isEqualTo(TimeRanges.of(getHour(5)));
        assertThat(propagation.findError())
                .hasValueSatisfying(error -> assertThat(error).contains("crashed its propagator or timed out"));
        assertThat(fixture.listConditions()).containsExactly("table_failing a");
    }

    @Test
    void recoversBacklogAndBusyTracksAfterRestart() {
        fixture.load("raw", getHour(0));
        fixture.decideSingleJob();
        fixture.load("raw", getHour(2));
        Job second = fixture.decideSingleJob();
        fixture.load("raw", getHour(4));
        fixture.restart();
        assertThat(fixture.decide()).isEmpty();

        fixture.finishJob(second);
        assertThat(fixture.decideSingleJob().ranges().contains(getHour(4))).isTrue();
    }

    @Test
    void doesNotRepeatRunningJobAfterFailover() {
        fixture.load("raw", getHour(0));
        Job job = fixture.decideSingleJob();
        fixture.restart();
        fixture.scheduler.onExternalJob(job, fixture.now);
        fixture.scheduler.runStandbyStep(fixture.now);

        assertThat(fixture.explain("a").waitsOn()).isEqualTo(StalenessExplanation.WaitsOn.UPDATE);
        assertThat(fixture.decide()).isEmpty();
    }
}
