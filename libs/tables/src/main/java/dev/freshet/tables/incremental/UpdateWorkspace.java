package dev.freshet.tables.incremental;

import com.google.common.math.LongMath;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.schema.Column;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** The temporary tables, leased objects and row count of one incremental update. Not thread-safe. */
public final class UpdateWorkspace implements AutoCloseable {
    /** A smaller table is not worth a DROP statement: the next update replaces it, or it ends with the job's session. */
    private static final int MAX_UNDROPPED_ROW_COUNT = 10_000;

    /** A temporary table, as a query. */
    record TemporaryRows(String sql, long rowCount) {}

    private final SqlSession session;
    private final TableReader reader;
    private final KeyIndexCache indexes;
    private final List<String> largeTableNames = new ArrayList<>();
    private final List<OpenRelation> relations = new ArrayList<>();
    private int tableCount;
    private long rowsRead;
    private long amortizedRowsRead;
    private long maxRowsRead = Long.MAX_VALUE;

    public UpdateWorkspace(SqlSession session, TableReader reader, KeyIndexCache indexes) {
        this.session = session;
        this.reader = reader;
        this.indexes = indexes;
    }

    /** The rows read from sources, state and the table, by scans, by lookups and to build indexes. */
    public long getRowsRead() {
        return rowsRead + amortizedRowsRead;
    }

    /** Makes a scan or lookup throw {@link ReadLimitException} once {@code rowCount} more rows are needed. */
    public void limitReads(long rowCount) {
        maxRowsRead = LongMath.saturatedAdd(rowsRead, rowCount);
    }

    SqlSession getSession() {
        return session;
    }

    /** Whether an object of {@code rowCount} rows is scanned instead of indexed, and rewritten instead of given a deletion vector. */
    boolean isSmall(long rowCount) {
        return indexes.isSmall(rowCount);
    }

    void countRowsRead(long rowCount) {
        rowsRead += rowCount;
        if (rowsRead > maxRowsRead) {
            throw new ReadLimitException(rowsRead, maxRowsRead);
        }
    }

    /** The live rows of {@code objects}. The caller runs the query once. */
    String scan(List<Column> columns, List<DataObject> objects) {
        countRowsRead(DataObject.countRows(objects));
        return retain(reader.openObjects(columns, objects));
    }

    /** As {@link #scan}, outside the limit: rewriting is paid for by many updates. */
    String scanForRewrite(List<Column> columns, List<DataObject> objects) {
        amortizedRowsRead += DataObject.countRows(objects);
        return retain(reader.openObjects(columns, objects));
    }

    /** The live rows of some objects, each with its position plus its object's key in the map as {@link ParquetScan#ROW_ID}. */
    String scanWithRowIds(List<Column> columns, Map<Long, DataObject> byFirstRowId) {
        countRowsRead(DataObject.countRows(byFirstRowId.values()));
        return retain(reader.openWithRowIds(columns, byFirstRowId));
    }

    /** The index of all rows of {@code object}. {@code entries} makes the query of {@link KeyIndex#build} from their scan. */
    KeyIndex getIndex(
            List<Column> columns,
            DataObject object,
            String definition,
            boolean isOrdered,
            UnaryOperator<String> entries) {
        return indexes.get(session, object, definition, isOrdered, () -> {
            amortizedRowsRead += object.rows();
            return entries.apply(
                    retain(reader.openWithRowIds(columns, Map.of(0L, object.withDeletedRows(RowSet.EMPTY)))));
        });
    }

    TemporaryRows materialize(String query) {
        String name = "_freshet_temporary_" + tableCount++;
        long rowCount = session.update("CREATE OR REPLACE TEMP TABLE " + name + " AS " + query);
        if (rowCount > MAX_UNDROPPED_ROW_COUNT) {
            largeTableNames.add(name);
        }
        return new TemporaryRows("FROM " + name, rowCount);
    }

    /** Cancels the insertions and deletions of equal rows. Empty if no row remains. */
    Optional<DeltaRows> consolidate(List<PlanColumn> columns, DeltaRows delta) {
        if (delta.rowCount().isPresent()) {
            return Optional.of(delta);
        }
        TemporaryRows rows = materialize(
                !delta.hasDeletions()
                        ? delta.sql()
                        : "SELECT %1$s, %2$s FROM (SELECT %1$s, sign(_net)::INTEGER AS %2$s, unnest(range(abs(_net))) FROM (SELECT %1$s, sum(%2$s)::BIGINT AS _net FROM (%3$s) GROUP BY %1$s HAVING _net <> 0))"
                                .formatted(OperatorSql.list(columns), OperatorSql.WEIGHT, delta.sql()));
        if (rows.rowCount() == 0) {
            return Optional.empty();
        }
        boolean hasDeletions = delta.hasDeletions()
                && session.queryOne("SELECT min(" + OperatorSql.WEIGHT + ") " + rows.sql(), row -> row.getLong(1)) < 0;
        return Optional.of(new DeltaRows(rows.sql(), hasDeletions, OptionalLong.of(rows.rowCount())));
    }

    @Override
    public void close() {
        relations.forEach(OpenRelation::close);
        largeTableNames.forEach(name -> session.execute("DROP TABLE " + name));
    }

    private String retain(OpenRelation relation) {
        relations.add(relation);
        return relation.sql();
    }
}
