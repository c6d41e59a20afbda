package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest extends PropagatorFixture {
    private static final String HOURLY = "SELECT date_trunc('hour', t) AS t, sum(v) AS v FROM polls GROUP BY ALL";
    private static final String MONTHLY = "SELECT date_trunc('month', t) AS t, sum(v) AS v FROM %s GROUP BY ALL";

    @Test
    void ignoresFutureMarkerWhenAnchoringWindow() {
        defineDerived(
                "periods",
                "SELECT CASE WHEN v = 0 THEN TIMESTAMP '9999-12-31' ELSE t END AS t, v FROM polls",
                "keep: 30d");
        load(selectHourlyRows(10));
        runAllJobs();

        assertMatchesQuery("periods");
    }

    @Test
    void raisesNoticeAndUndoesExpiryWhenKeepIsRemoved() {
        define("polls", POLLS + ", keep: 1d}");
        defineDerived("hourly", HOURLY);
        load(selectHourlyRows(10));
        runAllJobs();
        load(selectRow("2026-01-01 00:00:00", 1));
        runAllJobs();
        assertThat(queryRows("FROM polls")).hasSize(1);
        assertThat(getDirectory("polls").marks().notices())
                .extracting(Notice::kind)
                .containsExactly(Notice.MASS_EXPIRY);

        define("polls", POLLS + "}");
        runAllJobs();

        assertThat(queryRows("FROM polls")).hasSize(11);
        assertThat(getDirectory("polls").marks().notices()).isEmpty();
        assertMatchesQuery("hourly");
    }

    @Test
    void restoresDerivedRowsWhenKeepIsRaised() {
        defineDerived("hourly", HOURLY, "keep: 1d");
        for (int dayCount = 3; dayCount <= 9; dayCount += 3) {
            load(selectHourlyRows(24 * dayCount));
            runAllJobs();
        }
        assertThat(queryRows("FROM hourly")).hasSize(25);

        defineDerived("hourly", HOURLY, "keep: 30d");
        runAllJobs();

        assertMatchesQuery("hourly");
    }

    @Test
    void computesNewTableFromRemainingRows() {
        define("polls", POLLS + ", keep: 1d}");
        load(selectHourlyRows(100));
        runAllJobs();

        defineDerived("monthly", MONTHLY.formatted("polls"));
        runAllJobs();

        assertMatchesQuery("monthly");
    }

    @Test
    void propagatesLateRowThroughExpiredRangeOfMiddleTable() {
        defineDerived("hourly", HOURLY, "keep: 1d");
        defineDerived("monthly", MONTHLY.formatted("hourly"));
        load(selectHourlyRows(24 * 40));
        runAllJobs();

        load(selectRow("2025-01-03 10:30:00", 400));
        runAllJobs();

        assertThat(queryRows("FROM hourly WHERE t < '2025-02-01'")).isEmpty();
        assertThat(queryRows("FROM monthly")).isEqualTo(queryRows(MONTHLY.formatted("polls")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, max(t) AS t, count(*) AS n FROM polls GROUP BY k",
                "SELECT k, min(t) AS t, sum(v) AS v FROM polls GROUP BY k",
                "SELECT k, max(t) AS t, count(*) AS n FROM polls GROUP BY k, date_trunc('day', t)",
                "SELECT date_trunc('day', t) AS day, max(t) AS t, sum(v) AS v FROM polls GROUP BY day",
                "SELECT date_trunc('day', t) AS t, k, sum(v) AS v FROM polls GROUP BY ALL"
            })
    void equalsSqlUnderRandomLoadsExpiryAndSplitJobs(String sql) {
        defineDerived("unlimited", sql, "partition: 1h");
        defineDerived("windowed", sql, "partition: 1h", "keep: 1d");
        Random random = new Random(sql.hashCode());
        LocalDateTime start = LocalDateTime.parse("2025-01-01T00:00");
        for (int step = 0; step < 6; step++) {
            int hour = 12 * step + random.nextInt(12);
            load("SELECT TIMESTAMP '%s:00' - to_hours(range * %d), 'k' || (range + %d) %% 3, range, 0.5 FROM range(2)"
                    .formatted(start.plusHours(hour), random.nextInt(40), random.nextInt(3)));
            Instant split = start.plusHours(hour - random.nextInt(12)).toInstant(ZoneOffset.UTC);
            runJobs(Job.Kind.UPDATE, random.nextBoolean() ? TimeRanges.before(split) : TimeRanges.from(split));
            runJobs(Job.Kind.UPDATE);
            runJobs(Job.Kind.TIDY);

            assertMatchesQuery("unlimited");
            Instant floor = Times.max(getDirectory("windowed").marks().floor(), Instant.EPOCH);
            assertThat(queryRows("FROM windowed"))
                    .isEqualTo(queryRows("FROM (" + sql + ") WHERE t >= TIMESTAMP '" + floor + "'"));
        }
    }

    /** A restoration takes two rounds: one lowers the floor, and the next completes it. */
    private void runAllJobs() {
        for (int round = 0; round < 2; round++) {
            runJobs(Job.Kind.UPDATE);
            runJobs(Job.Kind.TIDY);
        }
        runJobs(Job.Kind.UPDATE);
    }
}
