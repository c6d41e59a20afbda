package dev.freshet.scheduler.status;

import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHour;
import static dev.freshet.scheduler.dispatch.SchedulerFixture.getHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.scheduler.dispatch.SchedulerFixture;
import dev.freshet.scheduler.status.StalenessExplanation.WaitsOn;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Staleness explanations and alert conditions. */
class SchedulerReportTest {
    private final SchedulerFixture fixture = new SchedulerFixture(
            1,
            TableBuilder.of("raw"),
            TableBuilder.of("hourly", "raw"),
            TableBuilder.of("daily", "hourly").target(Duration.ofSeconds(30)));

    @Test
    void followsWaitUpstreamToItsCause() {
        assertThat(fixture.explain("daily").waitsOn()).isEqualTo(WaitsOn.FEED);
        fixture.load("raw", getHour(0));
        Instant landed = fixture.now;
        assertThat(fixture.explain("hourly").waitsOn()).isEqualTo(WaitsOn.QUEUE);

        Job job = fixture.decideSingleJob();
        StalenessExplanation daily = fixture.explain("daily");
        assertThat(daily.waitsOn()).isEqualTo(WaitsOn.SOURCE);
        assertThat(daily.cause()).isEqualTo("hourly");
        assertThat(daily.behindSince()).contains(landed);
        assertThat(daily.expectedWait().orElseThrow())
                .isGreaterThan(fixture.explain("hourly").expectedWait().orElseThrow());

        fixture.finishJob(job);
        fixture.runUntilIdle();
        assertThat(fixture.explain("daily").waitsOn()).isEqualTo(WaitsOn.NOTHING);
    }

    @Test
    void includesDeferredRangesInBacklog() {
        for (int round = 1; round <= 4; round++) {
            fixture.warehouse.loadFile("raw", getHour(1000 + round), round * SchedulerFixture.ROWS_PER_SECOND / 10);
            fixture.runUntilIdle();
        }
        fixture.warehouse.loadFile("raw", getHours(0, 100), SchedulerFixture.ROWS_PER_SECOND);

        assertThat(fixture.scheduler
                        .createReport(fixture.now)
                        .evaluateHealth()
                        .load()
                        .backlogSeconds())
                .isBetween(85.0, 115.0);
        assertThat(fixture.explain("hourly").expectedWait().orElseThrow())
                .isBetween(Duration.ofSeconds(85), Duration.ofSeconds(115));
    }

    @Test
    void raisesTargetAlertsWhileFileIsUpstream() {
        fixture.redefine("hourly", table -> table.withPaused(true));
        fixture.load("raw", getHour(0));
        fixture.advanceClock(Duration.ofSeconds(10));
        assertThat(fixture.listConditions()).isEmpty();
        fixture.advanceClock(Duration.ofSeconds(10));
        assertThat(fixture.listConditions()).containsExactly("target_at_risk daily");
        fixture.advanceClock(Duration.ofSeconds(11));
        assertThat(fixture.listConditions()).containsExactly("target_missed daily");

        fixture.redefine("hourly", table -> table.withPaused(false));
        fixture.runUntilIdle();
        assertThat(fixture.listConditions()).as("just after the late update").containsExactly("target_missed daily");
        fixture.advanceClock(Duration.ofSeconds(11));
        assertThat(fixture.listConditions()).isEmpty();
    }

    @Test
    void detectsQuietFeedAfterRestart() {
        for (int file = 0; file < 8; file++) {
            fixture.advanceClock(Duration.ofMinutes(5));
            fixture.load("raw", getHour(file));
            fixture.runUntilIdle();
        }
        fixture.restart();
        fixture.advanceClock(Duration.ofMinutes(14));
        assertThat(fixture.listConditions()).isEmpty();
        fixture.advanceClock(Duration.ofMinutes(2));
        assertThat(fixture.listConditions()).containsExactly("feed_quiet raw");
        assertThat(fixture.explain("daily").reason()).contains("raw", "5m");

        fixture.load("raw", getHour(9));
        assertThat(fixture.listConditions()).isEmpty();
    }

    @Test
    void doesNotReportFinishedBackfillAsQuietFeed() {
        for (int file = 0; file < 100; file++) {
            fixture.advanceClock(Duration.ofMillis(100));
            fixture.load("raw", getHour(file));
        }
        fixture.runUntilIdle();
        fixture.advanceClock(Duration.ofHours(1));

        assertThat(fixture.listConditions()).isEmpty();
    }

    @Test
    void reportsPersistentQueueAsOverload() {
        fixture.load("raw", getHour(0));
        Job job = fixture.decideSingleJob();
        fixture.load("raw", getHour(2));
        fixture.advanceClock(Duration.ofMinutes(3));
        assertThat(fixture.listConditions()).contains("overload");

        fixture.finishJob(job);
        fixture.runUntilIdle();
        assertThat(fixture.listConditions()).doesNotContain("overload");
    }

    @Test
    void reportsMissingPropagator() {
        fixture.killWorker(SchedulerFixture.WORKER);
        fixture.load("raw", getHour(0));
        fixture.advanceClock(Duration.ofSeconds(25));
        fixture.decide();

        assertThat(fixture.listConditions()).contains("no_propagator");
        assertThat(fixture.explain("hourly").expectedWait()).isEmpty();
    }
}
