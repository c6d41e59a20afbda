package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.engine.Sql;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.schema.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Deletes rows from and adds rows to a list of objects, with one write. A deletion becomes part of a deletion vector,
 * unless the object is small or mostly deleted, in which case its live rows are written again with the new ones.
 */
final class ObjectEditor {
    /** Every scan of a table pays for its deletion vectors, so they are kept sparse. */
    private static final double MAX_DELETED_RATIO_IN_TABLE = 1.0 / 16;

    /** State is read through indexes, where a deleted row costs only space. */
    private static final double MAX_DELETED_RATIO_IN_STATE = 0.5;

    private static final int MIN_MERGED_OBJECT_COUNT = 8;
    private static final long MAX_MERGED_ROW_COUNT = 900_000;

    /** Writes and uploads the rows of a query, which has the stored columns. */
    interface ObjectWriter {
        List<DataObject> write(String query, long expectedRowCount);
    }

    private final UpdateWorkspace workspace;
    private final List<Column> storedColumns;
    private final ObjectWriter writer;
    private final List<DataObject> kept = new ArrayList<>();
    private final List<DataObject> rewritten = new ArrayList<>();
    private final Map<String, RowSet> deletedRows = new TreeMap<>();

    ObjectEditor(UpdateWorkspace workspace, List<Column> storedColumns, ObjectWriter writer) {
        this.workspace = workspace;
        this.storedColumns = storedColumns;
        this.writer = writer;
    }

    /** Edits a table's objects. Those that lose rows and match {@code mustRewrite} get no deletion vector. */
    ObjectEdit editTable(
            List<DataObject> objects,
            RowSelection deleted,
            Predicate<DataObject> mustRewrite,
            String inserted,
            long insertedCount) {
        delete(objects, deleted, mustRewrite.or(object -> exceedsDeletedRatio(object, MAX_DELETED_RATIO_IN_TABLE)));
        return write(inserted, insertedCount);
    }

    /** Edits an operator's state, and compacts it in the same write. */
    ObjectEdit editState(List<DataObject> objects, RowSelection deleted, String inserted, long insertedCount) {
        delete(objects, deleted, object -> exceedsDeletedRatio(object, MAX_DELETED_RATIO_IN_STATE));
        // Only objects of similar size merge, so a row is rewritten a logarithmic number of times.
        kept.sort(Comparator.comparingLong(DataObject::getLiveRowCount));
        long rowCount = insertedCount + DataObject.countRows(rewritten);
        int mergedCount = 0;
        for (int i = 0; i < kept.size() && rowCount + kept.get(i).getLiveRowCount() <= MAX_MERGED_ROW_COUNT; i++) {
            rowCount += kept.get(i).getLiveRowCount();
            if (workspace.isSmall(rowCount)
                    || (i + 2 >= MIN_MERGED_OBJECT_COUNT && kept.get(i).getLiveRowCount() * 2 <= rowCount)) {
                mergedCount = i + 1;
            }
        }
        rewritten.addAll(kept.subList(0, mergedCount));
        return write(inserted, insertedCount);
    }

    private void delete(List<DataObject> objects, RowSelection deleted, Predicate<DataObject> mustRewrite) {
        for (int i = 0; i < objects.size(); i++) {
            RowSet rows = deleted.getRows(i);
            DataObject object = objects.get(i).deleteRows(rows);
            boolean isRewritten = !rows.isEmpty() && (workspace.isSmall(object.rows()) || mustRewrite.test(object));
            (isRewritten ? rewritten : kept).add(object);
            if (!rows.isEmpty()) {
                deletedRows.put(object.key(), rows);
            }
        }
    }

    private static boolean exceedsDeletedRatio(DataObject object, double maxRatio) {
        return object.getDeletedRows().size() > object.rows() * maxRatio;
    }

    private ObjectEdit write(String inserted, long insertedCount) {
        rewritten.forEach(object -> deletedRows.remove(object.key()));
        List<DataObject> live = rewritten.stream()
                .filter(object -> object.getLiveRowCount() > 0)
                .sorted(Comparator.comparingLong(object -> DataObject.parseBaseVersion(object.key())))
                .toList();
        long rowCount = insertedCount + DataObject.countRows(live);
        String rows = "SELECT * FROM (" + inserted + ") AS inserted("
                + Sql.join(storedColumns, column -> Sql.quoteIdentifier(column.name())) + ")";
        List<DataObject> added = rowCount == 0
                ? List.of()
                : writer.write(
                        live.isEmpty()
                                ? rows
                                : OperatorSql.unionAll(List.of(workspace.scanForRewrite(storedColumns, live), rows)),
                        rowCount);
        return new ObjectEdit(rewritten.stream().map(DataObject::key).toList(), added, deletedRows);
    }
}
