package dev.freshet.tables.incremental;

import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.model.directory.RowSet;
import java.util.Map;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of a list of objects. A row id is the object's index in the list, shifted left by 32 bits, plus the row's position. */
final class RowSelection {
    private final Map<Integer, RoaringBitmap> positions = new TreeMap<>();

    static long getFirstRowId(int objectIndex) {
        return (long) objectIndex << Integer.SIZE;
    }

    void add(int objectIndex, int position) {
        positions.computeIfAbsent(objectIndex, index -> new RoaringBitmap()).add(position);
    }

    /** Adds the row ids in the one column of {@code query}. */
    void addRowIds(SqlSession session, String query) {
        session.forEach(query, row -> {
            long rowId = row.getLong(1);
            add((int) (rowId >>> Integer.SIZE), (int) rowId);
        });
    }

    RowSet getRows(int objectIndex) {
        RoaringBitmap rows = positions.get(objectIndex);
        return rows == null ? RowSet.EMPTY : RowSet.of(rows);
    }

    long size() {
        return positions.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
    }

    /** A condition: {@link ParquetScan#ROW_ID} is in this selection. */
    String toCondition() {
        return positions.isEmpty()
                ? "false"
                : ParquetScan.ROW_ID + " IN ("
                        + ParquetScan.selectIntegers(positions.entrySet().stream()
                                .flatMapToLong(entry -> entry.getValue().stream()
                                        .mapToLong(position -> getFirstRowId(entry.getKey()) + position)))
                        + ")";
    }
}
