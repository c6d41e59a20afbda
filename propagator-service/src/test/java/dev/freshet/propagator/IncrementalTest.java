package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.Commit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IncrementalTest extends PropagatorFixture {
    private static final Map<String, String> METHODS = Map.of(
            "SELECT t, k, v * 2 AS twice FROM polls WHERE v % 3 > 0", "append",
            "SELECT date_trunc('day', t) AS t, k, sum(v) AS total, max(x) AS peak, count(*) AS n FROM polls GROUP BY ALL",
                    "merge",
            "SELECT date_trunc('day', t) AS t, median(v) AS middle FROM polls GROUP BY ALL", "recompute");

    @Test
    void readsOnlyInsertedRowsForAppendAndMerge() {
        List<String> queries = List.copyOf(METHODS.keySet());
        IntStream.range(0, queries.size()).forEach(i -> defineDerived("table" + i, queries.get(i), "partition: 1d"));
        load(selectHourlyRows(48));
        runJobs(Job.Kind.UPDATE);
        Random random = new Random(1);
        for (int file = 0; file < 10; file++) {
            load(selectRow("2025-01-0" + (1 + random.nextInt(2)) + " 10:00:00", random.nextInt(100)));
            if (random.nextBoolean()) {
                runJobs(Job.Kind.TIDY);
                runJobs(Job.Kind.UPDATE);
            }
        }
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-02 11:00:00", 7));
        runJobs(Job.Kind.UPDATE);
        for (int i = 0; i < queries.size(); i++) {
            assertMatchesQuery("table" + i);
            Commit.WorkStatistics work = getLastCommit("table" + i).work().orElseThrow();
            assertThat(work.method().getLabel()).isEqualTo(METHODS.get(queries.get(i)));
            assertThat(work.rowsRead() == 1).isEqualTo(!work.method().getLabel().equals("recompute"));
        }
    }

    @Test
    void mergesRowsAppendedToDerivedSource() {
        defineDerived("odd", "SELECT t, v FROM polls WHERE v % 2 = 1", "partition: 1d");
        defineDerived("daily", "SELECT date_trunc('day', t) AS t, sum(v) AS v FROM odd GROUP BY ALL", "partition: 1d");
        load(selectHourlyRows(24));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-01 11:00:00", 7));
        runJobs(Job.Kind.UPDATE);
        assertMatchesQuery("daily");
        assertThat(getLastCommit("daily").work().orElseThrow().method().getLabel())
                .isEqualTo("merge");
    }

    @Test
    void mergesThroughChainOfAggregates() {
        String measures = "sum(v) AS v, max(x) AS x";
        defineDerived(
                "hourly",
                "SELECT date_trunc('hour', t) AS t, k, " + measures + " FROM polls GROUP BY ALL",
                "partition: 1h");
        defineDerived(
                "daily",
                "SELECT date_trunc('day', t) AS t, k, count(*) AS hours, " + measures + " FROM hourly GROUP BY ALL",
                "partition: 1d");
        defineDerived(
                "monthly",
                "SELECT date_trunc('month', t) AS t, sum(hours) AS hours, " + measures + " FROM daily GROUP BY ALL",
                "partition: 1d");
        defineDerived(
                "quietest", "SELECT date_trunc('day', t) AS t, min(v) AS v FROM hourly GROUP BY ALL", "partition: 1d");
        load(selectHourlyRows(24 * 20));
        runJobs(Job.Kind.UPDATE);
        Random random = new Random(1);
        for (int file = 0; file < 6; file++) {
            load(selectRow("2025-01-09 10:" + (10 + file) + ":00", random.nextInt(2000) - 1000));
            runJobs(Job.Kind.UPDATE);
            List.of("daily", "monthly", "quietest").forEach(this::assertMatchesQuery);
        }

        for (String table : List.of("hourly", "daily", "monthly")) {
            assertThat(getLastCommit(table).work().orElseThrow().method().getLabel())
                    .as(table)
                    .isEqualTo("merge");
        }
        assertThat(getLastCommit("monthly").work().orElseThrow().rowsRead()).isLessThan(10);
        assertThat(getLastCommit("quietest").work().orElseThrow().method().getLabel())
                .isEqualTo("recompute");
    }
}
