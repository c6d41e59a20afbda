package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.sql.UpdateSql;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Applies a signed delta to a derived table's objects. */
final class TableEditor {
    private final UpdateWorkspace workspace;
    private final ObjectStager stager;
    private final Table table;
    private final List<PlanColumn> columns;
    private final Optional<String> time;

    /** {@code columns} correspond to the table's by position. */
    TableEditor(UpdateWorkspace workspace, ObjectStager stager, Table table, List<PlanColumn> columns) {
        this.workspace = workspace;
        this.stager = stager;
        this.table = table;
        this.columns = columns;
        this.time = table.schema()
                .findTimeColumn()
                .map(column ->
                        columns.get(table.schema().columns().indexOf(column)).toSql());
    }

    /** Applies the rows of {@code allRows} whose time is in {@code coverage} or is NULL. */
    TableEdit apply(ObjectIndex index, TimeRanges coverage, DeltaRows allRows) {
        DeltaRows covered = time.filter(column -> !coverage.equals(TimeRanges.ALL))
                .map(column -> new DeltaRows(
                        "SELECT * FROM (" + allRows.sql() + ") WHERE " + column + " IS NULL OR "
                                + Sql.formatRangeCondition(column, coverage),
                        allRows.hasDeletions()))
                .orElse(allRows);
        return workspace
                .consolidate(columns, covered)
                .map(delta -> write(index, delta))
                .orElse(TableEdit.NONE);
    }

    private TableEdit write(ObjectIndex index, DeltaRows delta) {
        SqlSession session = workspace.getSession();
        TimeRanges changed = time.isEmpty()
                ? TimeRanges.ALL
                : UpdateSql.findPartitions(
                        session, table, UpdateSql.renameColumns(table, OperatorSql.select(columns, delta.sql())));
        List<DataObject> objects = delta.hasDeletions() ? index.findOverlapping(changed) : List.of();
        List<Column> storedColumns = table.schema().columns();
        RowSelection deleted = delta.hasDeletions()
                ? StoredRows.of(workspace, objects, storedColumns, columns)
                        .locate(columns, OperatorSql.selectDeleted(columns, delta.sql()))
                : new RowSelection();
        Optional<Instant> end = index.findExtent().map(TimeRange::end);
        ObjectEdit edit = new ObjectEditor(workspace, storedColumns, this::writeObjects)
                .editTable(
                        objects,
                        deleted,
                        object -> end.equals(Optional.of(object.range().end())) && lowersLeadingEdge(delta, object),
                        OperatorSql.selectInserted(columns, delta.sql()),
                        delta.rowCount().orElseThrow() - deleted.size());
        // Any row of a dependent may depend on a row with a NULL time.
        return new TableEdit(edit, changed.overlaps(DataObject.NULL_TIME) ? TimeRanges.ALL : changed);
    }

    /** The table's leading edge is the end of the range of {@code newest}, and a deletion vector does not shorten a range. */
    private boolean lowersLeadingEdge(DeltaRows delta, DataObject newest) {
        return time.isPresent()
                && workspace
                                .getSession()
                                .queryOne(
                                        "SELECT coalesce(max(" + OperatorSql.WEIGHT + "), 1) FROM (" + delta.sql()
                                                + ") WHERE " + time.get() + " >= "
                                                + Sql.formatTimestamp(
                                                        newest.range().getLastInstant()),
                                        row -> row.getLong(1))
                        < 0;
    }

    private List<DataObject> writeObjects(String query, long expectedRowCount) {
        List<DataObject> written = stager.writeRows(
                workspace.getSession(), table, UpdateSql.sortByIndexAndTime(table, query), expectedRowCount);
        stager.upload(written);
        return written;
    }
}
