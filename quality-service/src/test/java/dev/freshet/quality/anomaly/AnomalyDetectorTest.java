package dev.freshet.quality.anomaly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.checks.CheckResult;
import dev.freshet.engine.Sql;
import dev.freshet.quality.QualityTestBase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AnomalyDetectorTest extends QualityTestBase {
    @BeforeEach
    void definePolls() {
        defineTable("polls", POLLS);
    }

    @Test
    void reportsMissingFileUntilItArrives() {
        IntStream.of(0, 1, 2).forEach(this::loadHour);
        assertThat(look()).isEmpty();
        loadHour(4);
        assertThat(look())
                .extracting(
                        AnomalyResponse::kind,
                        AnomalyResponse::start,
                        AnomalyResponse::end,
                        AnomalyResponse::sourceCount)
                .containsExactly(tuple(Anomaly.Kind.MISSING_SLOTS, at(180), at(240), 3));
        loadHour(5);
        look();
        assertThat(openResultLog().fetchLatest().state().unpublishedFailures())
                .extracting(CheckResult::check)
                .containsExactly("missing_slots");
        loadHour(3);
        assertThat(look()).isEmpty();
    }

    @Test
    void reportsStoppedSourceUntilItResumes() {
        loadHour(0);
        look();
        loadFile("polls", "1.csv", rows(60, 120, "router <> 2"));
        assertThat(look())
                .extracting(AnomalyResponse::kind, AnomalyResponse::start, AnomalyResponse::sources)
                .containsExactly(tuple(Anomaly.Kind.STOPPED_SOURCE, at(60), List.of("router=r2")));
        loadHour(2);
        assertThat(look())
                .extracting(AnomalyResponse::kind, AnomalyResponse::end)
                .containsExactly(tuple(Anomaly.Kind.MISSING_SLOTS, at(120)));
    }

    @Test
    void detectsDuplicateDelivery() {
        IntStream.range(0, 5).forEach(this::loadHour);
        loadFile("polls", "copy.csv", rows(60, 120, "true"));
        assertThat(look())
                .extracting(AnomalyResponse::kind, AnomalyResponse::start)
                .containsExactlyInAnyOrder(
                        tuple(Anomaly.Kind.DUPLICATED_FILE, at(60)), tuple(Anomaly.Kind.REPEATED_ROWS, at(60)));
    }

    @Test
    void comparesVolumeWithSameHourOfEarlierWeeks() {
        // Events at random times: many by day, few by night, and a fifth at weekends. One Tuesday is like a Sunday.
        loadFile("polls", "all.csv", """
                SELECT %s + to_seconds(h * 3600 + hash(h, i) %% 3600), NULL, 0 FROM (
                  SELECT h, unnest(range(if(h %% 24 BETWEEN 8 AND 19, 300, 60) // if(h // 24 %% 7 > 4 OR h BETWEEN 706 AND 708, 5, 1) + (hash(h) %% 9)::INT)) AS i
                  FROM range(5 * 168) AS hours(h))""".formatted(Sql.formatTimestamp(START)));
        assertThat(look().stream()
                        .filter(anomaly -> anomaly.kind() == Anomaly.Kind.UNUSUAL_VOLUME
                                && anomaly.start().isAfter(at(7 * 1440))))
                .extracting(AnomalyResponse::start, AnomalyResponse::end)
                .containsExactly(tuple(at(706 * 60), at(709 * 60)));
    }

    @Test
    void stopsReportingNightlyGap() {
        loadFile("polls", "all.csv", rows(0, 10 * 1440, "router = 0 AND m % 1440 < 1200"));
        assertThat(look()).extracting(AnomalyResponse::start).containsExactly(at(1440 + 1200), at(1200));
    }

    @Test
    void reportsOverdueFile() {
        for (int hour = 0; hour < 7; hour++) {
            now = now.plus(Duration.ofHours(1));
            loadHour(hour);
        }
        assertThat(look()).isEmpty();
        now = now.plus(Duration.ofHours(2));
        assertThat(anomalyDetector.findOverdueTables()).isEmpty();
        now = now.plus(Duration.ofHours(2));
        assertThat(anomalyDetector.findOverdueTables())
                .containsExactly(table("polls").id());
        assertThat(look()).extracting(AnomalyResponse::kind).containsExactly(Anomaly.Kind.OVERDUE_FILE);
        assertThat(anomalyDetector.findOverdueTables()).isEmpty();
    }

    private void loadHour(int hour) {
        loadFile("polls", hour + ".csv", rows(hour * 60, hour * 60 + 60, "true"));
    }

    /** Three routers, every five minutes. */
    private static String rows(int fromMinute, int toMinute, String condition) {
        return "SELECT %s + to_minutes(m), 'r' || router, 5 FROM range(%d, %d, 5) AS a(m), range(3) AS b(router) WHERE %s"
                .formatted(Sql.formatTimestamp(START), fromMinute, toMinute, condition);
    }

    private static Instant at(int minute) {
        return START.plus(Duration.ofMinutes(minute));
    }

    private List<AnomalyResponse> look() {
        anomalyDetector.scanAll(checked("polls"));
        return AnomalyResponse.of(table("polls"), anomalyDetector.fetchAnomalies(table("polls")));
    }
}
