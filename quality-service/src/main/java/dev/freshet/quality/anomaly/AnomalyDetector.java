package dev.freshet.quality.anomaly;

import com.google.common.util.concurrent.Striped;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.ViolationCount;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.check.CheckRunner;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.engine.TableScans;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.tables.TableReader;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Detects missing and extraneous data in raw tables by comparing them with their own history. Thread-safe. */
public final class AnomalyDetector {
    private static final int MAX_ANOMALY_COUNT = 5_000;
    private static final int MAX_EXAMPLE_COUNT = 20;

    private final ObjectStore store;
    private final QualityEngine engine;
    private final TableReader reader;
    private final CheckRunner checkRunner;
    private final InstantSource clock;
    private final Striped<Lock> locks = Striped.lazyWeakLock(1 << 16);
    private final Map<String, Instant> overdueAt = new ConcurrentHashMap<>();

    public AnomalyDetector(
            ObjectStore store, QualityEngine engine, TableReader reader, CheckRunner checkRunner, InstantSource clock) {
        this.store = store;
        this.engine = engine;
        this.reader = reader;
        this.checkRunner = checkRunner;
        this.clock = clock;
    }

    /** The anomalies as of the last scan. */
    public List<Anomaly> fetchAnomalies(Table table) {
        return fetchState(table).anomalies();
    }

    /** The ids of the tables whose next file is overdue and not yet reported. */
    public List<String> findOverdueTables() {
        Instant now = clock.instant();
        return overdueAt.entrySet().stream()
                .filter(table -> table.getValue().isBefore(now))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Scans all changed ranges. */
    public void scanAll(CheckedTable checked) {
        boolean hasMore = true;
        while (hasMore) {
            hasMore = scanNextWindow(checked);
        }
    }

    /** Scans a bounded part of the changed ranges, and reports new anomalies. Returns whether more remains. */
    public boolean scanNextWindow(CheckedTable checked) {
        Optional<Feed> feed = checked.table()
                .findFeed()
                .filter(each -> each.load() && each.primaryKey().isEmpty());
        if (feed.isEmpty()
                || checked.directory().getFileState().totals().countFiles() == 0
                || checked.directory().marks().hasBacklog()) {
            return false;
        }
        Lock lock = locks.get(checked.table().id());
        lock.lock();
        try {
            return scanNextWindow(
                    checked,
                    new DeliveryHistory(
                            FilePattern.parse(feed.get().files()),
                            FileRecordStore.createUncached(store).openRecords(checked.directory())));
        } finally {
            lock.unlock();
        }
    }

    private boolean scanNextWindow(CheckedTable checked, DeliveryHistory deliveries) {
        Table table = checked.table();
        DetectorState before = fetchState(table);
        if (before.version() > checked.directory().version()) {
            return false;
        }
        AnomalyScan scan = new AnomalyScan(checked, deliveries, before);
        DetectorState scanned = scan.findWindow()
                .map(window -> engine.runInSession(session -> {
                    try (TableScans scans = new TableScans(reader)) {
                        return scan.scanWindow(
                                window,
                                new SourceActivityReader(
                                        session,
                                        scans.openScan(checked, TimeRanges.of(window.read())),
                                        checked.getSchema()));
                    }
                }))
                .orElse(before);
        Instant now = clock.instant();
        List<Anomaly> anomalies = Stream.concat(
                        scanned.anomalies().stream()
                                .filter(anomaly -> !anomaly.kind().isAboutFiles()),
                        deliveries.findAnomalies(now))
                .filter(anomaly -> anomaly.range()
                        .end()
                        .isAfter(checked.directory().marks().floor()))
                .sorted(Comparator.comparing(
                                (Anomaly anomaly) -> anomaly.range().start())
                        .reversed())
                .limit(MAX_ANOMALY_COUNT)
                .toList();
        DetectorState after = new DetectorState(
                scanned.revision(),
                scanned.version(),
                scanned.pending(),
                scanned.sourceColumn(),
                scanned.volumes(),
                anomalies);
        if (!after.equals(before)) {
            // Reported before the state is stored: a crash in between repeats the report with the same id.
            reportAnomalies(checked, Anomaly.findNew(before.anomalies(), anomalies), now);
            store.write(getStateKey(table), Json.encode(after));
        }
        deliveries
                .findOverdueTime()
                .filter(now::isBefore)
                .ifPresentOrElse(at -> overdueAt.put(table.id(), at), () -> overdueAt.remove(table.id()));
        return new AnomalyScan(checked, deliveries, after).findWindow().isPresent();
    }

    private void reportAnomalies(CheckedTable checked, List<Anomaly> newAnomalies, Instant now) {
        List<CheckResult> results = newAnomalies.stream()
                .collect(Collectors.groupingBy(Anomaly::kind, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(sameKind -> createResult(checked, sameKind, now))
                .toList();
        if (!results.isEmpty()) {
            checkRunner.recordFailures(checked.table(), results);
        }
    }

    private static CheckResult createResult(CheckedTable checked, List<Anomaly> sameKind, Instant now) {
        List<AnomalyResponse> responses = AnomalyResponse.of(checked.table(), sameKind);
        return new CheckResult(
                AnomalyEventId.of(checked.table().id(), sameKind),
                sameKind.get(0).kind().name().toLowerCase(Locale.ROOT),
                "watch",
                checked.directory().version(),
                now,
                CheckResult.State.FAILED,
                TimeRanges.of(sameKind.stream()
                        .map(Anomaly::range)
                        .reduce(TimeRange::span)
                        .orElseThrow()),
                new ViolationCount(0, sameKind.size()),
                1,
                Optional.empty(),
                responses.stream()
                        .limit(MAX_EXAMPLE_COUNT)
                        .map(AnomalyResponse::toExample)
                        .toList(),
                "In '" + checked.table().name() + "': " + responses.get(0).formatMessage()
                        + (responses.size() > 1 ? ", and " + (responses.size() - 1) + " more of the kind." : "."));
    }

    private DetectorState fetchState(Table table) {
        return Json.read(store, getStateKey(table), DetectorState.class)
                .filter(state -> state.revision() == table.revision())
                .orElse(DetectorState.createInitial(table.revision()));
    }

    private static String getStateKey(Table table) {
        return CheckResultLog.getKeyPrefix(table) + "watch.json";
    }
}
