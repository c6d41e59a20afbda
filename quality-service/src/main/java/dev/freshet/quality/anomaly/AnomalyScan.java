package dev.freshet.quality.anomaly;

import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.quality.engine.CheckedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One incremental scan of a table for anomalies: selects the rows to read, and computes the next state. */
record AnomalyScan(CheckedTable checked, DeliveryHistory deliveries, DetectorState before) {
    /** Empty if nothing before the edge has changed since the previous scan. */
    Optional<ScanWindow> findWindow() {
        TimeRanges changed = getChangedRanges().intersect(getSettledRanges());
        boolean openSlotOnly = before.version() == checked.directory().version()
                && changed.minus(TimeRanges.from(getOpenSlotStart())).isEmpty();
        return openSlotOnly ? Optional.empty() : ScanWindow.findNext(checked.getObjects(), changed, getSlots());
    }

    DetectorState scanWindow(ScanWindow window, SourceActivityReader activityReader) {
        Optional<String> sourceColumn =
                before.sourceColumn().or(() -> activityReader.findSourceColumn(deliveries.getCaptures()));
        List<String> sources = Stream.concat(deliveries.findSourceCaptures().stream(), sourceColumn.stream())
                .toList();
        Instant edge = Times.min(getEdge(), window.read().end());
        SeriesAnalyzer analyzer = new SeriesAnalyzer(edge, deliveries.estimateSourceSkew(), getSlots());
        activityReader.readSeries(sources, analyzer::addSeries);
        if (!analyzer.hasPeriodicSource()
                && !sources.isEmpty()
                && deliveries.findSourceCaptures().isEmpty()) {
            // The candidate column does not identify periodic sources.
            analyzer = new SeriesAnalyzer(edge, Duration.ZERO, getSlots());
            activityReader.readSeries(List.of(), analyzer::addSeries);
        }
        VolumeHistory volumes = before.volumes().withCounts(window.read(), analyzer.getVolumes());
        TimeRanges scanned = getChangedRanges().intersect(TimeRanges.of(window.scanned()));
        Instant secondSlotStart = getSlots().getPartition(getOldestTime()).end();
        TimeRanges completeSlots = TimeRanges.between(secondSlotStart, /* end= */ getOpenSlotStart());
        List<Anomaly> detected = Stream.concat(
                        analyzer.getAnomalies().stream(),
                        volumes
                                .findAnomalies(getSlots(), completeSlots.intersect(TimeRanges.of(window.read())))
                                .stream())
                .toList();
        return new DetectorState(
                before.revision(),
                checked.directory().version(),
                getChangedRanges()
                        .minus(scanned)
                        .minus(TimeRanges.before(getOldestTime()))
                        .union(TimeRanges.from(getOpenSlotStart())),
                sourceColumn,
                volumes.withoutOldSlots(),
                Anomaly.mergeScanResults(before.anomalies(), detected, scanned, analyzer::hasSource));
    }

    private TimeRanges getChangedRanges() {
        return before.pending().union(checked.directory().published().stamps().findChangedSince(before.version()));
    }

    /** From the oldest row up to the edge. A table without a time column has none. */
    private TimeRanges getSettledRanges() {
        return checked.directory().published().findLeadingEdge().isPresent()
                ? TimeRanges.between(getOldestTime(), getEdge().plus(Times.TICK))
                : TimeRanges.NONE;
    }

    private Instant getOldestTime() {
        return checked.getObjects().findExtent().map(TimeRange::start).orElse(Times.END);
    }

    private Instant getEdge() {
        return Times.min(
                checked.findCompletenessEdge().orElse(Times.BEGINNING),
                checked.directory().published().findLeadingEdge().orElse(Times.BEGINNING));
    }

    /** The slot that holds the edge may still get rows. */
    private Instant getOpenSlotStart() {
        return getSlots().floor(getEdge());
    }

    private TimePartitioning getSlots() {
        Duration day = Duration.ofDays(1);
        return TimePartitioning.of(
                checked.table().definition().partition().compareTo(day) < 0 ? Duration.ofHours(1) : day);
    }
}
