package dev.freshet.quality.anomaly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.engine.Sql;
import dev.freshet.quality.QualityTestBase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Counts true and false positives on 27 real series. The expected anomalies are computed from their known intervals.
 */
class RealMetricsTest extends QualityTestBase {
    private static final String TIMES =
            "FROM read_parquet(" + Sql.formatFileList(List.of(RESOURCES.resolve("nab/times.parquet"))) + ")";
    private static final String ROAD = "regexp_matches(series, '^(TravelTime|occupancy|speed)')";
    private static final String STEP =
            "to_minutes(CASE WHEN series LIKE 'ambient%' THEN 60 WHEN series LIKE 'Travel%' THEN 10 ELSE 5 END)";
    private static final String GAPS = "SELECT *, " + STEP
            + " AS step, lead(taken_at) OVER (PARTITION BY series ORDER BY taken_at) AS next " + TIMES;

    @BeforeEach
    void defineMetrics() {
        defineTable("metrics", "files: '{series}.csv'\ncolumns: {taken_at: timestamp}\ntime: taken_at");
    }

    @Test
    void detectsMachineGapsAndRoadSensorOutages() {
        List<Anomaly> found = watch();

        List<String> machineGaps =
                moments("FROM (" + GAPS + ") WHERE NOT " + ROAD + " AND next >= taken_at + 2 * step", "next");
        assertThat(ends(found, false)).hasSize(29).containsExactlyInAnyOrderElementsOf(machineGaps);

        // Road sensors often skip readings, so only a gap of hours is expected as an anomaly.
        List<String> longSilences =
                moments("FROM (" + GAPS + ") WHERE " + ROAD + " AND next >= taken_at + INTERVAL 2 HOUR", "next");
        List<String> outages =
                moments("FROM (" + GAPS + ") WHERE " + ROAD + " AND next >= taken_at + INTERVAL 1 DAY", "next");
        assertThat(ends(found, true)).hasSize(23).isSubsetOf(longSilences);
        assertThat(outages).hasSize(6).filteredOn(ends(found, true)::contains).hasSize(5);

        List<String> repeats = moments(
                "FROM (SELECT series, min(taken_at) AS first FROM (SELECT series, taken_at " + TIMES
                        + " GROUP BY ALL HAVING count(*) > 1) WHERE NOT " + ROAD + " GROUP BY series)",
                "first");
        assertThat(starts(found, Anomaly.Kind.REPEATED_ROWS)).hasSize(4).containsExactlyInAnyOrderElementsOf(repeats);

        List<String> ended =
                moments("FROM (" + GAPS + ") WHERE next IS NULL AND year(taken_at) < 2015", "taken_at + step");
        assertThat(starts(found, Anomaly.Kind.STOPPED_SOURCE)).hasSize(19).isSubsetOf(ended);

        // The table's volume truly changes only when a series begins or ends, or the road sensors are out.
        List<Instant> shifts = list(
                "SELECT epoch(unnest([min(taken_at), max(taken_at)]))::BIGINT " + TIMES
                        + " GROUP BY series UNION SELECT epoch(unnest([taken_at, next]))::BIGINT FROM (" + GAPS
                        + ") WHERE next >= taken_at + INTERVAL 1 DAY",
                row -> Instant.ofEpochSecond(row.getLong(1)));
        Map<Boolean, Long> volumes = found.stream()
                .filter(anomaly -> anomaly.kind() == Anomaly.Kind.UNUSUAL_VOLUME)
                .collect(Collectors.partitioningBy(
                        anomaly -> shifts.stream()
                                .anyMatch(shift ->
                                        Duration.between(shift, anomaly.range().start())
                                                        .abs()
                                                        .toDays()
                                                < 1),
                        Collectors.counting()));
        assertThat(volumes.get(true)).as("finds").isGreaterThanOrEqualTo(11);
        assertThat(volumes.get(false)).as("false alarms").isLessThanOrEqualTo(10);
    }

    private List<Anomaly> watch() {
        for (String series : list("SELECT DISTINCT series " + TIMES, row -> row.getString(1))) {
            loadFile(
                    "metrics",
                    series + ".csv",
                    "SELECT taken_at, series FROM (" + TIMES + ") WHERE series = " + Sql.quoteString(series));
        }
        anomalyDetector.scanAll(checked("metrics"));
        return anomalyDetector.fetchAnomalies(table("metrics"));
    }

    private List<String> moments(String query, String time) {
        return list(
                "SELECT 'series=' || series || ' ' || epoch(" + time + ")::BIGINT " + query, row -> row.getString(1));
    }

    private static List<String> starts(List<Anomaly> found, Anomaly.Kind kind) {
        return found.stream()
                .filter(anomaly -> anomaly.kind() == kind)
                .map(anomaly -> anomaly.source() + " " + anomaly.range().start().getEpochSecond())
                .toList();
    }

    private static List<String> ends(List<Anomaly> found, boolean road) {
        return found.stream()
                .filter(anomaly -> anomaly.kind() == Anomaly.Kind.MISSING_SLOTS)
                .filter(anomaly -> anomaly.source().matches("series=(TravelTime|occupancy|speed).*") == road)
                .map(anomaly -> anomaly.source() + " " + anomaly.range().end().getEpochSecond())
                .toList();
    }
}
