package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.time.TimeRanges;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class UpdateTest extends PropagatorFixture {
    private static final String HOURLY = "SELECT date_trunc('hour', t) AS t, k, sum(v) AS v FROM polls GROUP BY ALL";

    @Test
    void storesWideTypesExactly() {
        defineDerived("wide", """
                SELECT date_trunc('hour', t) AS t, sum(v) AS total, [sum(v)] AS listed, {'n': sum(v), 'm': 1} AS nested,
                       to_microseconds(count(*)) AS tiny, to_months(14) + to_hours(30) AS mixed, 'x'::ENUM('x', 'y') AS choice,
                       max(t)::TIMESTAMP_NS AS fine, max(t)::TIME AS clock, NULL::INT AS nothing, MAP {'k': sum(v)} AS pairs
                FROM polls GROUP BY 1""");
        load(selectRow("2025-01-01 10:00:00", Long.MAX_VALUE) + " UNION ALL "
                + selectRow("2025-01-01 10:01:00.000001", 2));
        runJobs(Job.Kind.UPDATE);
        assertMatchesQuery("wide");
        assertThat(queryRows("SELECT total FROM wide")).containsExactly("{'total': 9223372036854775809}");
    }

    @Test
    void partitionsByDateAndZonedTimestamp() {
        defineDerived("by_date", "SELECT t::DATE AS t, count(*) AS n FROM polls GROUP BY ALL");
        defineDerived("by_zone", "SELECT t::TIMESTAMPTZ AS t, v FROM polls");
        defineDerived("above", "SELECT t, n FROM by_date", "partition: 7d");
        load(selectHourlyRows(60));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-02 05:30:00", 1));
        runJobs(Job.Kind.UPDATE);
        List.of("by_date", "by_zone", "above").forEach(this::assertMatchesQuery);
    }

    @Test
    void stampsOnlyPartitionOfLateRow() {
        defineDerived("hourly", HOURLY);
        load(selectHourlyRows(100));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-02 07:30:00", 5));
        runJobs(Job.Kind.UPDATE);
        assertMatchesQuery("hourly");
        assertThat(getLastCommit("hourly").getChangedRanges()).isEqualTo(getHourRange("2025-01-02T07:00:00Z"));
    }

    @Test
    void stampsOnlyChangedPartitionsOfUnboundedTable() {
        defineDerived("top", "SELECT t, v FROM polls ORDER BY v DESC LIMIT 5");
        load(selectHourlyRows(100));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-01 03:30:00", -1));
        runJobs(Job.Kind.UPDATE);
        assertThat(getLastCommit("top").getChangedRanges()).isEqualTo(TimeRanges.NONE);
        load(selectRow("2025-01-01 03:40:00", 1000));
        runJobs(Job.Kind.UPDATE);
        assertMatchesQuery("top");
        assertThat(getLastCommit("top").getChangedRanges())
                .isEqualTo(getHourRange("2025-01-01T03:00:00Z").union(getHourRange("2025-01-04T23:00:00Z")));
    }

    @Test
    void isolatesFailingPartition() {
        defineDerived("small", "SELECT t, v::TINYINT AS v FROM polls");
        load(selectHourlyRows(100) + " UNION ALL " + selectRow("2025-01-02 07:30:00", 999));
        runJobs(Job.Kind.UPDATE);
        assertThat(getPropagation("small").findFailingRanges()).isEqualTo(getHourRange("2025-01-02T07:00:00Z"));
        assertThat(getPropagation("small").findError().orElseThrow())
                .contains("999")
                .doesNotContain(store.getRoot().toString());
        assertThat(queryRows("FROM small")).hasSize(99);
    }

    @Test
    void keepsRowsWithNullTime() {
        defineDerived("partly", "SELECT CASE WHEN v >= 0 THEN t END AS t, v FROM polls");
        defineDerived("daily", "SELECT date_trunc('day', t) AS t, count(*) AS n FROM partly GROUP BY ALL");
        load(selectHourlyRows(3));
        runJobs(Job.Kind.UPDATE);

        for (String time : List.of("2025-01-01 01:30:00", "2025-01-05 01:30:00")) {
            load(selectRow(time, -1) + " UNION ALL " + selectRow(time, 1));
            runJobs(Job.Kind.UPDATE);
            runJobs(Job.Kind.TIDY);
            List.of("partly", "daily").forEach(this::assertMatchesQuery);
        }

        assertThat(queryRows("SELECT n FROM daily WHERE t IS NULL")).containsExactly("{'n': 2}");
        assertThat(verify("partly").ok()).isTrue();
    }

    @Test
    void keepsFrozenRowsUnderNewDefinition() {
        define("polls", POLLS + ", keep: 1d}");
        defineDerived("hourly", HOURLY);
        load(selectHourlyRows(100));
        runJobs(Job.Kind.UPDATE);
        runJobs(Job.Kind.TIDY);
        assertThat(queryRows("FROM polls")).hasSize(25);
        defineDerived("hourly", HOURLY.replace("AS v", "AS v, count(*) AS n"));
        runJobs(Job.Kind.UPDATE);
        assertThat(queryRows("SELECT count(*) AS hours, count(n) AS counted, sum(v) AS v FROM hourly"))
                .containsExactly("{'hours': 100, 'counted': 25, 'v': 4950}");
        assertThat(verify("hourly").ok()).isTrue();
        assertThat(verify("hourly").frozen()).hasSize(1);
    }

    @Test
    void compactsLargeObjectsInSmallerGroups() {
        for (int hour = 0; hour < 8; hour++) {
            load(selectRow("2025-01-01 0" + hour + ":00:00", hour) + " FROM range(120000)");
        }
        runJobs(Job.Kind.TIDY);
        assertThat(getDirectory("polls").published().objects().getAll())
                .extracting(DataObject::rows)
                .containsExactly(840_000L, 120_000L);
        assertThat(queryRows("SELECT sum(v) AS v FROM polls")).containsExactly("{'v': 3360000}");
    }

    @Test
    void rollsUpToOneObjectPerDayWithoutStaleRanges() {
        define("polls", POLLS + ", rollup: {after: 1d, to: 1d}, index: [k]}");
        defineDerived("hourly", HOURLY);
        for (int hour = 0; hour < 96; hour += 6) {
            load(selectRow(LocalDateTime.parse("2025-01-01T00:00").plusHours(hour) + ":00", hour));
        }
        runJobs(Job.Kind.UPDATE);
        List<String> before = queryRows("FROM polls");
        runJobs(Job.Kind.TIDY);
        assertThat(getDirectory("polls").published().objects().getAll())
                .extracting(DataObject::rows)
                .containsExactly(4L, 4L, 1L, 1L, 1L, 1L, 1L, 1L, 1L, 1L);
        assertThat(queryRows("FROM polls")).isEqualTo(before);
        assertThat(getPropagation("hourly").findStaleRanges()).isEqualTo(TimeRanges.NONE);
    }
}
