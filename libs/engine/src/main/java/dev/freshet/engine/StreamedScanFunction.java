package dev.freshet.engine;

import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.duckdb.DuckDBTableFunctionState;
import org.jspecify.annotations.Nullable;

/**
 * The table function behind {@link StreamedScan}. Each engine thread takes the next split, runs its query in a session of its
 * own and copies the chunks to the outer statement.
 *
 * <p>Result column 0 is a placeholder. The engine requests it when a statement needs no column, as {@code count(*)} does, and
 * the row counts then come from metadata.
 */
final class StreamedScanFunction
        implements DuckDBTableFunction<StreamedScan, StreamedScanFunction.Execution, StreamedScanFunction.Cursor> {
    static final String NAME = "freshet_streamed_scan";

    /** One execution of a scan. {@code columns[i]} is written to the output vector {@code outputIndexes[i]}. */
    record Execution(ScanSource source, List<Column> columns, List<Integer> outputIndexes, AtomicInteger nextSplit) {}

    private final Supplier<SqlSession> sessions;

    private StreamedScanFunction(Supplier<SqlSession> sessions) {
        this.sessions = sessions;
    }

    static void register(Connection connection, Supplier<SqlSession> sessions) throws SQLException {
        DuckDBFunctions.tableFunction()
                .withName(NAME)
                .withParameter(String.class)
                .withProjectionPushdown()
                .withFunction(new StreamedScanFunction(sessions))
                .register(connection);
    }

    static String getColumnName(int index) {
        return "c" + index;
    }

    @Override
    public StreamedScan bind(DuckDBTableFunctionBindInfo info) {
        StreamedScan scan = StreamedScan.getById(info.getParameter(0).getString());
        info.addResultColumn("placeholder", DuckDBColumnType.BOOLEAN);
        for (int i = 0; i < scan.getColumns().size(); i++) {
            info.addResultColumn(
                    getColumnName(i),
                    ValueEncoding.of(scan.getColumns().get(i).type()).getVectorType());
        }
        info.setCardinality(
                IntStream.range(0, scan.getSource().getSplitCount())
                        .mapToLong(scan.getSource()::getRowCount)
                        .sum(),
                true);
        return scan;
    }

    @Override
    public Execution init(DuckDBTableFunctionInitInfo info) {
        StreamedScan scan = info.getBindData();
        List<Integer> outputIndexes = IntStream.range(0, (int) info.getColumnCount())
                .filter(index -> info.getColumnIndex(index) > 0)
                .boxed()
                .toList();
        List<Column> columns = outputIndexes.stream()
                .map(index -> scan.getColumns().get((int) info.getColumnIndex(index) - 1))
                .toList();
        info.setMaxThreads(Math.max(1, scan.getSource().getSplitCount()));
        return new Execution(scan.getSource(), columns, outputIndexes, new AtomicInteger());
    }

    @Override
    public Cursor localInit(DuckDBTableFunctionInitInfo info) {
        return new Cursor();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter output) {
        Execution execution = info.getInitData();
        Cursor cursor = info.getLocalInitData();
        try {
            return execution.columns().isEmpty()
                    ? cursor.countRows(execution, output.capacity())
                    : cursor.copyChunk(execution, output);
        } catch (SQLException e) {
            throw EngineErrors.wrapForCallback(EngineErrors.translate(e));
        } catch (FreshetException e) {
            throw EngineErrors.wrapForCallback(e);
        }
    }

    /** One thread's position. The engine closes it when the statement ends, also early. */
    final class Cursor implements DuckDBTableFunctionState {
        private @Nullable SqlSession session;
        private ScanSource.@Nullable Split split;
        private @Nullable DuckDBPreparedStatement statement;
        private @Nullable DuckDBChunkedResult result;
        private long remainingRows;

        /** Returns 0 at the end of the scan. */
        long countRows(Execution execution, long capacity) {
            while (remainingRows == 0) {
                int index = execution.nextSplit().getAndIncrement();
                if (index >= execution.source().getSplitCount()) {
                    return 0;
                }
                remainingRows = execution.source().getRowCount(index);
            }
            long rowCount = Math.min(remainingRows, capacity);
            remainingRows -= rowCount;
            return rowCount;
        }

        /** Returns 0 at the end of the scan. */
        long copyChunk(Execution execution, DuckDBDataChunkWriter output) throws SQLException {
            while (result == null || !result.nextChunk()) {
                closeSplit();
                int index = execution.nextSplit().getAndIncrement();
                if (index >= execution.source().getSplitCount()) {
                    return 0;
                }
                result = openSplit(execution, index);
            }
            DuckDBDataChunkReader chunk = result.chunk();
            for (int i = 0; i < execution.columns().size(); i++) {
                ValueEncoding.of(execution.columns().get(i).type())
                        .copyValues(
                                chunk.vector(i),
                                output.vector(execution.outputIndexes().get(i)),
                                (int) chunk.rowCount());
            }
            return chunk.rowCount();
        }

        @Override
        public void close() throws SQLException {
            closeSplit();
            if (session != null) {
                session.close();
            }
        }

        private DuckDBChunkedResult openSplit(Execution execution, int index) throws SQLException {
            if (session == null) {
                session = sessions.get();
            }
            split = execution.source().openSplit(session, index, execution.columns());
            String selectList = Sql.join(
                    execution.columns(),
                    column -> ValueEncoding.of(column.type())
                            .formatEncoding(Sql.quoteIdentifier(column.name()), column.type()));
            statement = session.prepareChunked("SELECT " + selectList + " FROM (" + split.sql() + ")");
            return statement.query();
        }

        private void closeSplit() throws SQLException {
            try {
                if (result != null) {
                    result.close();
                }
                if (statement != null) {
                    statement.close();
                }
            } finally {
                if (split != null) {
                    split.release().run();
                }
                result = null;
                statement = null;
                split = null;
            }
        }
    }
}
