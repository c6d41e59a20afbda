package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.AggregateOperator;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.incremental.StateExpiry;
import dev.freshet.analyzer.incremental.StatefulOperator;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.engine.parquet.StatisticsTimeParser;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.Times;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.incremental.UpdateWorkspace.TemporaryRows;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** The stored output of one stateful operator, during one update. Its columns are stored by position. */
final class StateStore {
    private final UpdateWorkspace workspace;
    private final ObjectStager stager;
    private final List<PlanColumn> columns;
    private final boolean hasDistinctRows;
    private final List<Column> storedColumns;
    private final List<DataObject> initialObjects;
    private List<DataObject> objects;

    StateStore(UpdateWorkspace workspace, ObjectStager stager, StatefulOperator operator, List<DataObject> objects) {
        this.workspace = workspace;
        this.stager = stager;
        this.columns = operator.columns();
        this.hasDistinctRows = operator instanceof AggregateOperator;
        this.storedColumns = IntStream.range(0, columns.size())
                .mapToObj(i ->
                        new Column(i + 1, "c" + (i + 1), columns.get(i).type().sql()))
                .toList();
        this.initialObjects = objects;
        this.objects = objects;
    }

    StoredRows getRows() {
        return StoredRows.of(workspace, objects, storedColumns, columns);
    }

    /** What this update did to the objects. */
    ObjectEdit getEdit() {
        return ObjectEdit.between(initialObjects, objects);
    }

    /** Drops the rows that {@code expiry} selects for {@code floor}, and returns them. */
    TemporaryRows expire(StateExpiry expiry, Instant floor) {
        int timeId = storedColumns.get(columns.indexOf(expiry.time())).id();
        List<DataObject> candidates = objects.stream()
                .map(object -> {
                    Optional<Instant> oldest = Objects.requireNonNull(
                                    object.statistics().get(timeId))
                            .min()
                            .flatMap(StatisticsTimeParser::parse);
                    return oldest.orElse(Times.BEGINNING).isBefore(floor) ? object : object.selectRows(RowSet.EMPTY);
                })
                .toList();
        String stored =
                StoredRows.of(workspace, candidates, storedColumns, columns).findByKey(List.of(), "", true);
        TemporaryRows dropped = workspace.materialize(expiry.selectDroppedRows(stored, floor));
        RowSelection deleted = new RowSelection();
        deleted.addRowIds(workspace.getSession(), "SELECT " + ParquetScan.ROW_ID + " " + dropped.sql());
        commit(deleted, OperatorSql.select(columns, dropped.sql()) + " WHERE false", 0);
        return dropped;
    }

    /** Stores the rows of {@code query} in a state that is empty. */
    void initialize(String query, long expectedRowCount) {
        commit(new RowSelection(), query, expectedRowCount);
    }

    /** Stores a consolidated delta. */
    void apply(DeltaRows delta) {
        RowSelection deleted = delta.hasDeletions()
                ? getRows().locate(columns, OperatorSql.selectDeleted(columns, delta.sql()))
                : new RowSelection();
        commit(
                deleted,
                OperatorSql.selectInserted(columns, delta.sql()),
                delta.rowCount().orElseThrow() - deleted.size());
    }

    /**
     * Replaces {@code oldRows} with {@code newRows}, and returns the difference.
     *
     * @param oldRows stored rows with {@link ParquetScan#ROW_ID}; empty if there are none
     */
    Optional<DeltaRows> replace(Optional<String> oldRows, String newRows) {
        TemporaryRows difference = workspace.materialize(oldRows.map(rows -> selectDifference(rows, newRows))
                .orElseGet(() -> OperatorSql.withWeight(columns, newRows, 1)));
        if (difference.rowCount() == 0) {
            return Optional.empty();
        }
        RowSelection deleted = new RowSelection();
        if (oldRows.isPresent()) {
            deleted.addRowIds(
                    workspace.getSession(),
                    "SELECT " + ParquetScan.ROW_ID + " " + difference.sql() + " WHERE " + OperatorSql.WEIGHT + " < 0");
        }
        commit(deleted, OperatorSql.selectInserted(columns, difference.sql()), difference.rowCount() - deleted.size());
        String delta = "SELECT " + OperatorSql.list(columns) + ", " + OperatorSql.WEIGHT + " " + difference.sql();
        return Optional.of(new DeltaRows(delta, deleted.size() > 0, OptionalLong.of(difference.rowCount())));
    }

    /** The consolidated delta, in which each deleted row has its row id. */
    private String selectDifference(String oldRows, String newRows) {
        if (hasDistinctRows) {
            return """
                    SELECT %1$s, 1 - 2 * count(%3$s)::INTEGER AS %2$s, max(%3$s) AS %3$s
                    FROM (SELECT %1$s, %3$s FROM (%4$s) UNION ALL SELECT %1$s, NULL FROM (%5$s)) GROUP BY %1$s HAVING count(*) = 1""".formatted(OperatorSql.list(columns), OperatorSql.WEIGHT, ParquetScan.ROW_ID, oldRows, newRows);
        }
        // A sort spills to disk, where an aggregate that lists the row ids of each group would not.
        return """
                SELECT * FROM (SELECT %1$s, -1 AS %2$s, %3$s FROM (%4$s) UNION ALL SELECT %1$s, 1, NULL FROM (%5$s))
                WINDOW equal_rows AS (PARTITION BY %1$s ORDER BY %2$s ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
                QUALIFY row_number() OVER equal_rows
                    NOT BETWEEN 1 - least(0, sum(%2$s) OVER equal_rows) AND count(*) OVER equal_rows - greatest(0, sum(%2$s) OVER equal_rows)""".formatted(OperatorSql.list(columns), OperatorSql.WEIGHT, ParquetScan.ROW_ID, oldRows, newRows);
    }

    private void commit(RowSelection deleted, String inserted, long insertedCount) {
        objects = new ObjectEditor(workspace, storedColumns, this::write)
                .editState(objects, deleted, inserted, insertedCount)
                .applyTo(objects);
    }

    private List<DataObject> write(String query, long expectedRowCount) {
        List<DataObject> written =
                stager.writeUntimedRows(workspace.getSession(), query, storedColumns, expectedRowCount);
        stager.upload(written);
        return written;
    }
}
