package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.DeltaOperator;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.incremental.SelectOperator;
import dev.freshet.analyzer.incremental.WindowOperator;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.Sql;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.TableReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of a source, of an operator's state or of the table itself, read through any number of selections. A lookup
 * finds row positions in each object's {@link KeyIndex}, and reads only the Parquet pages that hold them.
 */
final class StoredRows {

    /** A lookup of more than one key for this many stored rows reads every page anyway. */
    private static final int MIN_ROWS_PER_KEY = 16;

    /** A lookup of up to this many keys always uses the indexes. */
    private static final int SMALL_LOOKUP_KEY_COUNT = 256;

    /** The most key hashes that a lookup holds on the heap. */
    private static final int MAX_KEY_COUNT = 1_000_000;

    /** The columns of the ranges that {@link #findRanges} takes. */
    private static final String LOW = "_low";

    private static final String HIGH = "_high";

    private static final String ROW_ID_COLUMN = ", " + ParquetScan.ROW_ID;

    /** Turns a scan of the stored columns into plan columns, passing through {@code extraColumns}. */
    private interface RowMapping {
        String apply(String scan, String extraColumns);
    }

    /**
     * The result of {@link #findRanges}.
     *
     * @param isAllContext true only if no row of {@code sql} depends on the change
     */
    record RangeRows(String sql, boolean isAllContext) {}

    /** Gives an object's index, which it builds on first use. */
    private interface IndexLoader {
        KeyIndex load(DataObject object);
    }

    private final UpdateWorkspace workspace;
    private final List<DataObject> objects;
    private final List<Column> storedColumns;
    private final UnaryOperator<String> timeFilter;
    private final RowMapping mapping;

    private StoredRows(
            UpdateWorkspace workspace,
            List<DataObject> objects,
            List<Column> storedColumns,
            UnaryOperator<String> timeFilter,
            RowMapping mapping) {
        this.workspace = workspace;
        this.objects = objects;
        this.storedColumns = storedColumns;
        this.timeFilter = timeFilter;
        this.mapping = mapping;
    }

    /** All rows of {@code objects}, whose {@code storedColumns} correspond to {@code columns} by position. */
    static StoredRows of(
            UpdateWorkspace workspace, List<DataObject> objects, List<Column> storedColumns, List<PlanColumn> columns) {
        String items = Sql.join(
                IntStream.range(0, columns.size()).boxed().toList(),
                i -> Sql.quoteIdentifier(storedColumns.get(i).name()) + " AS "
                        + columns.get(i).toSql());
        return new StoredRows(
                workspace,
                objects,
                storedColumns,
                UnaryOperator.identity(),
                (scan, extraColumns) -> "SELECT " + items + extraColumns + " FROM (" + scan + ")");
    }

    /** The rows that {@code objects} of a table have in {@code ranges}. */
    static StoredRows ofSource(
            UpdateWorkspace workspace,
            DeltaOperator.SourceOperator source,
            Schema schema,
            List<DataObject> objects,
            TimeRanges ranges) {
        boolean isWithinRanges = objects.stream().allMatch(object -> ranges.contains(object.range()));
        Set<String> names = source.columns().stream().map(PlanColumn::label).collect(Collectors.toSet());
        List<Column> columns = schema.columns().stream()
                .filter(column ->
                        names.contains(column.name()) || schema.findTimeColumn().equals(Optional.of(column)))
                .toList();
        return new StoredRows(
                workspace,
                objects,
                columns,
                scan -> isWithinRanges ? scan : TableReader.restrictTime(scan, schema, objects, ranges),
                source::selectColumns);
    }

    StoredRows select(SelectOperator select) {
        return new StoredRows(
                workspace,
                objects,
                storedColumns,
                timeFilter,
                (scan, extraColumns) -> select.apply(mapping.apply(scan, extraColumns), extraColumns));
    }

    String scan() {
        return read(objects, false);
    }

    /** Builds the indexes that {@link #findByKey} needs, or with an {@code ordinal} those of {@link #findRanges}. */
    void buildIndexes(List<PlanColumn> keys, Optional<String> ordinal) {
        objects.stream()
                .filter(object -> !workspace.isSmall(object.rows()))
                .forEach(createIndexLoader(keys, ordinal)::load);
    }

    /** The rows whose {@code keys} equal those of a row of {@code keyRows}, with {@link ParquetScan#ROW_ID} if {@code withRowIds}. */
    String findByKey(List<PlanColumn> keys, String keyRows, boolean withRowIds) {
        if (keys.isEmpty()) {
            return read(objects, withRowIds);
        }
        List<DataObject> selected = objects;
        if (objects.stream().anyMatch(object -> !workspace.isSmall(object.rows()))) {
            long maxKeyCount = Math.min(
                    MAX_KEY_COUNT, Math.max(SMALL_LOOKUP_KEY_COUNT, DataObject.countRows(objects) / MIN_ROWS_PER_KEY));
            List<Long> hashes = workspace
                    .getSession()
                    .queryList(
                            "SELECT DISTINCT " + hash(keys) + " FROM (" + keyRows + ") LIMIT " + (maxKeyCount + 1),
                            row -> row.getLong(1));
            if (hashes.size() <= maxKeyCount) {
                IndexLoader loader = createIndexLoader(keys, Optional.empty());
                selected = objects.stream()
                        .map(object -> hashes.isEmpty()
                                ? object.selectRows(RowSet.EMPTY)
                                : workspace.isSmall(object.rows())
                                        ? object
                                        : object.selectRows(findPositions(loader.load(object), hashes)))
                        .toList();
            }
        }
        return OperatorSql.semiJoin(read(selected, withRowIds), keys, keyRows);
    }

    /** The ranges for {@link #findRanges} that span {@code rows}, or that continue to the end if {@code isOpenEnded}. */
    static String selectRanges(List<PlanColumn> keys, String ordinal, String rows, boolean isOpenEnded) {
        return "SELECT " + OperatorSql.listAsPrefix(keys) + "min(" + ordinal + ") AS " + LOW + ", "
                + (isOpenEnded ? Long.MAX_VALUE : "max(" + ordinal + ")") + " AS " + HIGH + " FROM (" + rows + ")"
                + OperatorSql.groupBy(keys) + " HAVING count(*) > 0";
    }

    /**
     * The rows that {@link RangeSearch} finds, with {@link ParquetScan#ROW_ID} and {@link WindowOperator#IS_CONTEXT}.
     *
     * @param ranges from {@link #selectRanges}
     * @return all rows of the keys, if two keys have one hash
     */
    RangeRows findRanges(
            List<PlanColumn> keys, String ordinal, String ranges, long precedingCount, long followingCount) {
        return searchRanges(keys, ordinal, ranges, precedingCount, followingCount)
                .orElseGet(() -> new RangeRows(
                        workspace
                                .materialize("""
        SELECT * EXCLUDE (_is_before, _ordinal),
            _is_before AND dense_rank() OVER (PARTITION BY %1$s _is_before ORDER BY _ordinal DESC) > %2$d AS %3$s
        FROM (SELECT s.*, _ordinal < %4$s AS _is_before FROM (SELECT *, %5$s AS _ordinal FROM (%6$s)) AS s JOIN (%7$s) AS k ON %8$s)""".formatted(
                                                OperatorSql.listAsPrefix(keys),
                                                followingCount,
                                                WindowOperator.IS_CONTEXT,
                                                LOW,
                                                ordinal,
                                                findByKey(keys, ranges, true),
                                                ranges,
                                                OperatorSql.matchColumns(keys, "s", "k")))
                                .sql(),
                        false));
    }

    /** Empty if two keys have one hash, so that the rows of one may have taken the place of the other's. */
    private Optional<RangeRows> searchRanges(
            List<PlanColumn> keys, String ordinal, String ranges, long precedingCount, long followingCount) {
        RangeSearch search = new RangeSearch(
                objects,
                objects.stream()
                        .map(createIndexLoader(keys, Optional.of(ordinal))::load)
                        .toList(),
                precedingCount,
                followingCount);
        String changes = "SELECT " + hash(keys) + " AS _hash, min(" + LOW + "), max(" + HIGH + "), count(*) FROM ("
                + ranges + ") GROUP BY _hash";
        AtomicBoolean hasCollision = new AtomicBoolean();
        workspace.getSession().forEach(changes, row -> {
            search.add(row.getLong(1), row.getLong(2), row.getLong(3));
            hasCollision.compareAndSet(false, row.getLong(4) > 1);
        });
        if (hasCollision.get()) {
            return Optional.empty();
        }
        String rows = OperatorSql.semiJoin(read(select(search.getRows()), true), keys, ranges);
        boolean isAllContext = search.getContext().size() == search.getRows().size();
        String isContext = isAllContext ? "true" : search.getContext().toCondition();
        return Optional.of(workspace.materialize(
                        "SELECT *, " + isContext + " AS " + WindowOperator.IS_CONTEXT + " FROM (" + rows + ")"))
                .filter(found -> found.rowCount() == search.getRows().size())
                .map(found -> new RangeRows(found.sql(), isAllContext));
    }

    /**
     * Finds one stored row for each row of {@code rows}, which has all {@code columns}. Rows are read only if the index
     * has more candidates than there are rows.
     *
     * @throws FreshetException {@code damaged_data}, if a row is not stored
     */
    RowSelection locate(List<PlanColumn> columns, String rows) {
        List<KeyIndex> indexes = objects.stream()
                .map(createIndexLoader(columns, Optional.empty())::load)
                .toList();
        RangeSearch search = new RangeSearch(objects, indexes, 0, 0);
        AtomicLong rowCount = new AtomicLong();
        AtomicBoolean isAmbiguous = new AtomicBoolean();
        workspace
                .getSession()
                .forEach("SELECT " + hash(columns) + " AS _hash, count(*) FROM (" + rows + ") GROUP BY _hash", row -> {
                    rowCount.addAndGet(row.getLong(2));
                    isAmbiguous.compareAndSet(
                            false, search.add(row.getLong(1), Long.MIN_VALUE, Long.MAX_VALUE) != row.getLong(2));
                });
        long expectedCount = rowCount.get();
        if (!isAmbiguous.get()) {
            workspace.countRowsRead(expectedCount);
            return search.getRows();
        }
        String names = OperatorSql.list(columns);
        RowSelection located = new RowSelection();
        located.addRowIds(
                workspace.getSession(),
                "SELECT s.%1$s FROM (%2$s) AS s JOIN (SELECT %3$s, count(*) AS _count FROM (%4$s) GROUP BY %3$s) AS d ON %5$s QUALIFY row_number() OVER (PARTITION BY %6$s) <= _count"
                        .formatted(
                                ParquetScan.ROW_ID,
                                read(select(search.getRows()), true),
                                names,
                                rows,
                                OperatorSql.matchColumns(columns, "s", "d"),
                                Sql.join(columns, column -> "s." + column.toSql())));
        if (located.size() != expectedCount) {
            throw new FreshetException(
                    ErrorCode.DAMAGED_DATA,
                    "The operator state does not match the stored rows: " + (expectedCount - located.size()) + " of "
                            + expectedCount + " rows to delete are missing.");
        }
        return located;
    }

    private List<DataObject> select(RowSelection selection) {
        return IntStream.range(0, objects.size())
                .mapToObj(i -> objects.get(i).selectRows(selection.getRows(i)))
                .toList();
    }

    /** Reads {@code selected}, which corresponds to {@link #objects} by position. */
    private String read(List<DataObject> selected, boolean withRowIds) {
        if (!withRowIds) {
            return mapping.apply(
                    timeFilter.apply(workspace.scan(
                            storedColumns,
                            selected.stream()
                                    .filter(object -> object.getLiveRowCount() > 0)
                                    .toList())),
                    "");
        }
        Map<Long, DataObject> byFirstRowId = new TreeMap<>();
        IntStream.range(0, selected.size())
                .filter(i -> selected.get(i).getLiveRowCount() > 0)
                .forEach(i -> byFirstRowId.put(RowSelection.getFirstRowId(i), selected.get(i)));
        String rows = byFirstRowId.isEmpty()
                ? "SELECT *, 0::BIGINT AS " + ParquetScan.ROW_ID + " FROM (" + workspace.scan(storedColumns, List.of())
                        + ")"
                : workspace.scanWithRowIds(storedColumns, byFirstRowId);
        return mapping.apply(timeFilter.apply(rows), ROW_ID_COLUMN);
    }

    private IndexLoader createIndexLoader(List<PlanColumn> keys, Optional<String> ordinal) {
        UnaryOperator<String> entries = scan -> "SELECT " + hash(keys) + ROW_ID_COLUMN
                + ordinal.map(sql -> ", " + sql).orElse("") + " FROM (" + mapping.apply(scan, ROW_ID_COLUMN) + ")";
        String definition = OperatorSql.canonicalize(entries.apply(storedColumns.toString()));
        return object -> workspace.getIndex(storedColumns, object, definition, ordinal.isPresent(), entries);
    }

    private static RowSet findPositions(KeyIndex index, List<Long> hashes) {
        RoaringBitmap positions = new RoaringBitmap();
        for (long hash : hashes) {
            for (int entry = index.findFirst(hash, Long.MIN_VALUE); index.hasHash(entry, hash); entry++) {
                positions.add(index.getPosition(entry));
            }
        }
        return RowSet.of(positions);
    }

    /** The engine's hash depends on the type of a value, so each is cast to its column's. */
    private static String hash(List<PlanColumn> keys) {
        return keys.isEmpty()
                ? "0::BIGINT"
                : "CAST(hash("
                        + Sql.join(
                                keys,
                                key -> "CAST(" + key.toSql() + " AS "
                                        + key.type().sql() + ")") + ") >> 1 AS BIGINT)";
    }
}
