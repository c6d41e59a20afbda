package dev.freshet.engine.result;

import dev.freshet.engine.EngineException;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A query whose tables are bound in its session.
 *
 * @param parameters by position; a value may be null
 * @param rowsRead the stored rows that it may read, as an estimate of the size of its result
 */
public record BoundQuery(SqlSession session, String sql, List<?> parameters, long rowsRead) {
    /** Batches have a higher setup cost and a lower cost per row. Above this row count the setup cost is negligible. */
    public static final long MIN_ROWS_FOR_BATCHES = 500_000;

    public BoundQuery(SqlSession session, String sql, List<?> parameters) {
        this(session, sql, parameters, 0);
    }

    /** Consumes a result row by row. */
    public interface RowConsumer {
        void accept(List<Column> columns, ResultRows rows) throws IOException;
    }

    interface ResultSetConsumer {
        void accept(ResultSet result) throws SQLException, IOException;
    }

    /** Passes the query, wrapped in {@code before} and {@code after}, to {@code use}. Error offsets remain relative to the query. */
    public void runWrapped(String before, String after, Consumer<BoundQuery> use) {
        try {
            use.accept(new BoundQuery(session, before + sql + "\n" + after, parameters));
        } catch (EngineException e) {
            throw e.withoutPrefix(before);
        }
    }

    /** The type of each parameter, or {@code INVALID} where the engine cannot infer one. */
    public List<String> getParameterTypes() {
        return session.getParameterTypes(sql);
    }

    /** Returns the columns of the query as a subquery, in which repeated names are numbered. It does not run the query. */
    public List<Column> describeAsSubquery() {
        return describe("DESCRIBE FROM (", ")");
    }

    /** Returns the columns without running the query. */
    public List<Column> describe() {
        return describe("DESCRIBE ", "");
    }

    public void readRows(RowConsumer consumer) {
        run(result -> {
            ResultSetMetaData described = result.getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int i = 1; i <= described.getColumnCount(); i++) {
                columns.add(new Column(i, described.getColumnLabel(i), described.getColumnTypeName(i)));
            }
            Optional<ResultRows> batched =
                    rowsRead < MIN_ROWS_FOR_BATCHES ? Optional.empty() : BatchedRows.of(result, columns);
            try (ResultRows rows = batched.orElseGet(() -> new DriverRows(result, columns))) {
                consumer.accept(columns, rows);
            }
        });
    }

    /** Writes the result as an Arrow IPC stream. After a failure the stream has no end marker. */
    public void writeArrowStream(OutputStream out, int batchRowCount) {
        run(result -> {
            try (ArrowBatches batches = ArrowBatches.of(result, batchRowCount)) {
                batches.writeStream(out);
            }
        });
    }

    void run(ResultSetConsumer consumer) {
        session.queryDriverResult(sql, parameters, result -> {
            try {
                consumer.accept(result);
                return true;
            } catch (DriverException e) {
                throw e.unwrap();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private List<Column> describe(String before, String after) {
        List<Column> columns = new ArrayList<>();
        runWrapped(
                before,
                after,
                description -> description.run(result -> {
                    while (result.next()) {
                        columns.add(new Column(columns.size() + 1, result.getString(1), result.getString(2)));
                    }
                }));
        return columns;
    }
}
