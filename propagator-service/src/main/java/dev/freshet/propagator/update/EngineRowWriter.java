package dev.freshet.propagator.update;

import dev.freshet.analyzer.analysis.IncrementalPlan;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FileRowFilter;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.incremental.TableEdit;
import dev.freshet.tables.sql.UpdateSql;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Computes and rewrites rows on the SQL engine. Not thread-safe. */
public final class EngineRowWriter implements RowWriter {
    private final SqlSession session;
    private final TableReader reader;
    private final TableWriter writer;
    private final IncrementalPlanCache planCache;
    private final InstantSource clock;
    private final KeyedRowWriter keyedWriter;

    public EngineRowWriter(SqlSession session, UpdateResources resources) {
        this.session = session;
        this.reader = resources.reader();
        this.writer = resources.writer();
        this.planCache = resources.plans();
        this.clock = resources.clock();
        this.keyedWriter = new KeyedRowWriter(session, resources);
    }

    @Override
    public OptionalDouble estimateIncrement(Propagation pinned, TimeRanges ranges, SourceDeltas deltas) {
        RangeUpdatePlan plan = RangeUpdatePlan.chooseCheapest(pinned, ranges, Optional.of(deltas), planCache);
        return plan.increment().isEmpty()
                ? OptionalDouble.empty()
                : OptionalDouble.of(plan.countRowsRead()
                        + plan.getReplacedObjects(pinned, ranges).stream()
                                .mapToDouble(object -> object.estimateRowCount(ranges))
                                .sum());
    }

    @Override
    public Optional<UpdateResult> buildState(Propagation pinned, TimeRanges coverage, Duration queueTime) {
        return keyedWriter.buildState(pinned, coverage, queueTime);
    }

    @Override
    public UpdateResult advanceState(
            Propagation pinned,
            TimeRanges coverage,
            Map<String, TableDelta> deltas,
            long maxRowsRead,
            Duration queueTime) {
        return keyedWriter.advanceState(pinned, coverage, deltas, maxRowsRead, queueTime);
    }

    @Override
    public UpdateResult computeRanges(
            Propagation pinned, TimeRanges ranges, Optional<SourceDeltas> deltas, Duration queueTime) {
        if (pinned.hasNullTimes() && !pinned.table().readsItself()) {
            return computeWithNullTimes(pinned, ranges, queueTime);
        }
        RangeUpdatePlan plan = RangeUpdatePlan.chooseCheapest(pinned, ranges, deltas, planCache);
        UpdateResult result;
        try {
            result = compute(pinned, ranges, plan, queueTime);
        } catch (FreshetException e) {
            // An incremental method reads objects of earlier versions, which garbage collection may have deleted.
            if (plan.increment().isEmpty()) {
                throw e;
            }
            result = compute(pinned, ranges, RangeUpdatePlan.ofRecomputation(pinned, ranges), queueTime);
        }
        boolean foundNullTimes = result.edit().added().stream().anyMatch(DataObject::hasNullTime);
        if (foundNullTimes && pinned.table().readsItself()) {
            throw new FreshetException(
                    ErrorCode.SQL_FAILED,
                    "The time column '" + pinned.table().schema().time().orElseThrow()
                            + "' is NULL in some rows, which a table that reads itself cannot order; filter them with WHERE, or use coalesce.");
        }
        return foundNullTimes && !ranges.equals(TimeRanges.ALL)
                ? computeWithNullTimes(pinned, ranges, queueTime)
                : result;
    }

    /** A row with a NULL time may depend on any source row, and any row on it, so the sources are read whole. */
    private UpdateResult computeWithNullTimes(Propagation pinned, TimeRanges ranges, Duration queueTime) {
        return compute(
                pinned,
                ranges.union(pinned.getNullTimePartition()),
                RangeUpdatePlan.ofRecomputation(pinned, TimeRanges.ALL),
                queueTime);
    }

    private UpdateResult compute(Propagation pinned, TimeRanges ranges, RangeUpdatePlan plan, Duration queueTime) {
        Instant started = clock.instant();
        Table table = pinned.table();
        List<DataObject> oldObjects = plan.getReplacedObjects(pinned, ranges);
        try (ObjectStager stager = writer.createStager(pinned.directory())) {
            List<DataObject> newObjects = writeNewRows(stager, pinned, ranges, plan, oldObjects);
            TableEdit edit =
                    new RangeReplacer(session, reader, stager, table).replaceRanges(ranges, oldObjects, newObjects);
            Duration runTime = Duration.between(started, clock.instant());
            return new UpdateResult(
                    ranges,
                    edit.objects(),
                    edit.changedRanges(),
                    Optional.empty(),
                    new Commit.WorkStatistics(
                            ranges,
                            plan.countRowsRead(),
                            DataObject.countRows(newObjects),
                            queueTime,
                            runTime,
                            plan.getMethod()));
        }
    }

    @Override
    public List<DataObject> rewriteObjects(
            Table table,
            Directory base,
            List<DataObject> objects,
            TimeRanges ranges,
            NavigableSet<Long> excludedPaths) {
        try (ObjectStager stager = writer.createStager(base);
                OpenRelation stored = openObjects(table, objects, ranges)) {
            boolean hasOverlaps = IntStream.range(1, objects.size())
                    .anyMatch(i ->
                            objects.get(i - 1).range().overlaps(objects.get(i).range()));
            String kept = excludedPaths.isEmpty()
                    ? stored.sql()
                    : new FileRowFilter(excludedPaths, new TreeSet<>()).selectOthers(stored.sql());
            String ordered =
                    hasOverlaps ? UpdateSql.sortByIndexAndTime(table, kept) : UpdateSql.sortIfIndexed(table, kept);
            List<DataObject> written = stager.writeRows(session, table, ordered, DataObject.countRows(objects));
            stager.upload(written);
            return written;
        }
    }

    /** Writes the rows that replace those of {@code oldObjects} in {@code ranges}. */
    private List<DataObject> writeNewRows(
            ObjectStager stager,
            Propagation pinned,
            TimeRanges ranges,
            RangeUpdatePlan plan,
            List<DataObject> oldObjects) {
        Table table = pinned.table();
        long expectedRowCount = plan.countRowsRead() + DataObject.countRows(oldObjects);
        try (BoundSources sources = BoundSources.open(reader, pinned, plan.ranges(), plan.inputs())) {
            String result = plan.ranges().equals(ranges)
                    ? UpdateSql.selectResult(pinned, sources.getQueries(), ranges)
                    : UpdateSql.selectResult(table, sources.getQueries(), ranges);
            if (!(plan.increment().orElse(null) instanceof IncrementalPlan.Merge merge)) {
                return stager.writeRows(session, table, UpdateSql.sortIfIndexed(table, result), expectedRowCount);
            }
            try (OpenRelation stored = openObjects(table, oldObjects, ranges);
                    BoundSources superseded = BoundSources.open(reader, pinned, ranges, plan.superseded())) {
                String partial = plan.superseded().isEmpty()
                        ? result
                        : merge.subtractSuperseded(
                                result, UpdateSql.selectResult(pinned, superseded.getQueries(), ranges));
                return stager.writeRows(
                        session,
                        table,
                        UpdateSql.sortIfIndexed(table, merge.mergeResults(stored.sql(), partial)),
                        expectedRowCount);
            }
        }
    }

    private OpenRelation openObjects(Table table, List<DataObject> objects, TimeRanges ranges) {
        return reader.open(table.schema(), TableWriter.getStoredColumns(table, table.schema()), objects, ranges);
    }
}
