package dev.freshet.quality.anomaly;

import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares each source of a table with its own {@link ReportCadence}. Not thread-safe. */
public final class SeriesAnalyzer {
    private record SourceSpan(String source, long first, long last, Optional<ReportCadence> cadence) {}

    private final long edgeSecond;
    private final long skewSeconds;
    private final long slotSeconds;
    private final Map<String, SourceSpan> sources = new LinkedHashMap<>();
    private final List<Anomaly> anomalies = new ArrayList<>();
    private final Map<Long, Long> volumes = new HashMap<>();

    /**
     * Starts an analysis.
     *
     * @param edge rows at or after this time may still arrive
     * @param sourceSkew how far one source may lag another only because its file has not arrived
     * @param slots the intervals in which volumes are counted
     */
    public SeriesAnalyzer(Instant edge, Duration sourceSkew, TimePartitioning slots) {
        this.edgeSecond = edge.getEpochSecond();
        this.skewSeconds = sourceSkew.toSeconds();
        this.slotSeconds = slots.getMaxPartitionLength().toSeconds();
    }

    public void addSeries(SourceSeries series) {
        for (int i = 0; i < series.size(); i++) {
            volumes.merge(
                    Math.floorDiv(series.getSecond(i), slotSeconds) * slotSeconds, series.getRowCount(i), Long::sum);
        }
        Optional<ReportCadence> cadence = ReportCadence.of(series);
        sources.put(
                series.getSource(),
                new SourceSpan(series.getSource(), series.getSecond(0), series.getLastSecond(), cadence));
        cadence.ifPresent(present -> {
            findGaps(series, present);
            present.typicalRowCount().ifPresent(typicalRowCount -> findRepeats(series, present, typicalRowCount));
        });
    }

    public boolean hasSource(String source) {
        return sources.containsKey(source);
    }

    public boolean hasPeriodicSource() {
        return sources.values().stream()
                .flatMap(source -> source.cadence().stream())
                .anyMatch(ReportCadence::isPeriodic);
    }

    /** Row counts by the first second of their slot. */
    public Map<Long, Long> getVolumes() {
        return volumes;
    }

    /** The anomalies of each source, in time order. */
    public List<Anomaly> getAnomalies() {
        return Stream.concat(anomalies.stream(), sources.values().stream().flatMap(source -> findStop(source).stream()))
                .toList();
    }

    private void findGaps(SourceSeries series, ReportCadence cadence) {
        for (int i = 1; i < series.size(); i++) {
            long due = series.getSecond(i - 1) + cadence.interval();
            if (series.getSecond(i) - series.getSecond(i - 1) > cadence.maxGap() && due < edgeSecond) {
                anomalies.add(new Anomaly(
                        Anomaly.Kind.MISSING_SLOTS,
                        series.getSource(),
                        createRange(due, series.getSecond(i)),
                        "no rows, though they come " + cadence.formatInterval()));
            }
        }
    }

    private void findRepeats(SourceSeries series, ReportCadence cadence, long typicalRowCount) {
        int from = 0;
        for (int i = 0; i <= series.size(); i++) {
            if (i == series.size() || series.getRowCount(i) < 2 * typicalRowCount) {
                if (from < i) {
                    anomalies.add(new Anomaly(
                            Anomaly.Kind.REPEATED_ROWS,
                            series.getSource(),
                            createRange(series.getSecond(from), series.getSecond(i - 1) + cadence.interval()),
                            series.getRowCount(from) + " rows at one time instead of " + typicalRowCount));
                }
                from = i + 1;
            }
        }
    }

    /** A source counts as stopped only if a concurrent source has continued; otherwise it may have been renamed. */
    private Optional<Anomaly> findStop(SourceSpan source) {
        return source.cadence()
                .filter(cadence -> {
                    long overdue = source.last() + cadence.getSilenceTimeout() + skewSeconds;
                    return overdue < edgeSecond
                            && sources.values().stream()
                                    .anyMatch(other -> other.first() <= source.last() && other.last() > overdue);
                })
                .map(cadence -> new Anomaly(
                        Anomaly.Kind.STOPPED_SOURCE,
                        source.source(),
                        createRange(source.last() + cadence.interval(), edgeSecond),
                        "no more rows, though they came " + cadence.formatInterval()));
    }

    private static TimeRange createRange(long start, long end) {
        return new TimeRange(Instant.ofEpochSecond(start), Instant.ofEpochSecond(end));
    }
}
