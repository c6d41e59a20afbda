package dev.freshet.quality.anomaly;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Data that appears to be missing or extraneous.
 *
 * @param source the affected source as {@code column=value}; empty for the whole table
 */
public record Anomaly(
        @JsonProperty("kind") Kind kind,
        @JsonProperty("source") String source,
        @JsonProperty("range") TimeRange range,
        @JsonProperty("detail") String detail) {
    /** A gap that has occurred this many times at the same time of day is treated as normal. */
    private static final int RECURRENCE_THRESHOLD = 2;

    public enum Kind {
        MISSING_SLOTS,
        STOPPED_SOURCE,
        REPEATED_ROWS,
        UNUSUAL_VOLUME,
        DUPLICATED_FILE,
        OVERDUE_FILE;

        /** Whether it is detected from file records instead of rows. */
        public boolean isAboutFiles() {
            return this == DUPLICATED_FILE || this == OVERDUE_FILE;
        }
    }

    /**
     * Replaces the known anomalies in {@code scanned} with those that the scan detected.
     *
     * @param isSourcePresent whether the scan read any row of a source; a source that stopped earlier remains stopped
     */
    public static List<Anomaly> mergeScanResults(
            List<Anomaly> known, List<Anomaly> detected, TimeRanges scanned, Predicate<String> isSourcePresent) {
        List<Anomaly> anomalies = new ArrayList<>(known);
        anomalies.removeIf(anomaly -> scanned.overlaps(anomaly.getRelevantRange())
                && (anomaly.kind != Kind.STOPPED_SOURCE || isSourcePresent.test(anomaly.source)));
        Map<String, List<Anomaly>> bySource = anomalies.stream()
                .collect(Collectors.groupingBy(Anomaly::source, Collectors.toCollection(ArrayList::new)));
        for (Anomaly anomaly : detected) {
            List<Anomaly> earlier = bySource.computeIfAbsent(anomaly.source, source -> new ArrayList<>());
            if (scanned.overlaps(anomaly.getRelevantRange())
                    && earlier.stream().filter(anomaly::recursAfter).count() < RECURRENCE_THRESHOLD) {
                earlier.add(anomaly);
                anomalies.add(anomaly);
            }
        }
        return anomalies;
    }

    /** The anomalies that overlap no known anomaly of the same kind and source. */
    public static List<Anomaly> findNew(List<Anomaly> known, List<Anomaly> anomalies) {
        Map<String, List<Anomaly>> bySource = known.stream().collect(Collectors.groupingBy(Anomaly::source));
        return anomalies.stream()
                .filter(anomaly -> bySource.getOrDefault(anomaly.source, List.of()).stream()
                        .noneMatch(old -> old.kind == anomaly.kind && old.range.overlaps(anomaly.range)))
                .toList();
    }

    /** Any later row resolves a stopped source. */
    private TimeRange getRelevantRange() {
        return kind == Kind.STOPPED_SOURCE ? new TimeRange(range.start(), Times.END) : range;
    }

    private boolean recursAfter(Anomaly earlier) {
        long distanceSeconds =
                Duration.between(earlier.range.start(), range.start()).toSeconds();
        // Daily slots all begin at the same time of day, so their recurrence is measured by the day of the week.
        long period = Duration.ofDays(range.getLength().toDays() > 0 ? 7 : 1).toSeconds();
        return (kind == Kind.MISSING_SLOTS || kind == Kind.STOPPED_SOURCE)
                && earlier.kind == Kind.MISSING_SLOTS
                && distanceSeconds > 0
                && distanceSeconds % period == 0
                && earlier.range.getLength().compareTo(range.getLength()) >= 0;
    }
}
