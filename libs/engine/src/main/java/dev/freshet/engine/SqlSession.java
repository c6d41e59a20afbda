package dev.freshet.engine;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.Durations;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/**
 * A connection to the engine, with its own temporary tables. One thread runs statements; any thread may cancel. It
 * validates nothing, so user SQL must have passed the validator.
 */
public final class SqlSession implements AutoCloseable {
    /** Reads from a result. */
    public interface ResultReader<T> {
        T read(SqlResult result);
    }

    /** Reads from the driver's result. Only the encoders of this module use it, for their column batches. */
    public interface DriverResultReader<T> {
        T read(ResultSet result) throws SQLException;
    }

    private static final Map<Class<?>, String> ELEMENT_TYPES =
            Map.of(Boolean.class, "BOOLEAN", Long.class, "BIGINT", Double.class, "DOUBLE");

    /** The driver's whole message for a streamed query that fails before its first row. */
    private static final String MISSING_CAUSE_MESSAGE = "Invalid Input Error: Invalid result set";

    /** More than the engine's streaming buffer holds of even the narrowest rows. */
    private static final int MAX_READ_AHEAD_CHUNKS = 8192;

    private final DuckDBConnection connection;
    private final Runnable onInternalError;
    private volatile @Nullable Statement runningStatement;
    private volatile boolean cancelled;

    SqlSession(DuckDBConnection connection, Runnable onInternalError) {
        this.connection = connection;
        this.onInternalError = onInternalError;
    }

    public void execute(String sql) {
        withStatement(connection::createStatement, statement -> statement.execute(sql));
    }

    public void execute(String sql, List<?> parameters) {
        withPreparedStatement(sql, parameters, statement -> statement.execute());
    }

    /** Runs a statement that writes a table, and returns the number of rows that it wrote. */
    public long update(String sql) {
        return withStatement(connection::createStatement, statement -> statement.executeLargeUpdate(sql));
    }

    /** Runs a query and passes each of its rows to {@code consumer}. */
    public void forEach(String sql, Consumer<SqlResult> consumer) {
        queryStream(sql, List.of(), result -> {
            while (result.next()) {
                consumer.accept(result);
            }
            return true;
        });
    }

    /** Runs a query and reads each of its rows. */
    public <T> List<T> queryList(String sql, ResultReader<T> row) {
        return queryStream(sql, List.of(), result -> {
            List<T> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(row.read(result));
            }
            return rows;
        });
    }

    /** Runs a query that has one row and reads it. */
    public <T> T queryOne(String sql, ResultReader<T> row) {
        return queryList(sql, row).get(0);
    }

    /**
     * Runs a query and passes its result to {@code reader}. The engine produces rows only as fast as they are read.
     */
    public <T> T queryStream(String sql, List<?> parameters, ResultReader<T> reader) {
        return queryDriverResult(sql, parameters, rows -> {
            try {
                return reader.read(new SqlResult(rows));
            } catch (SqlResult.DriverException e) {
                throw e.failure;
            }
        });
    }

    /** As {@link #queryStream}, with the driver's result. */
    public <T> T queryDriverResult(String sql, List<?> parameters, DriverResultReader<T> reader) {
        try {
            // A prepared statement that reads files is planned twice. Closing a statement closes its result.
            return parameters.isEmpty()
                    ? withStatement(connection::createStatement, statement -> reader.read(statement.executeQuery(sql)))
                    : withPreparedStatement(sql, parameters, statement -> reader.read(statement.executeQuery()));
        } catch (EngineException e) {
            throw e.getMessage().equals(MISSING_CAUSE_MESSAGE) ? findCause(sql, parameters, e) : e;
        }
    }

    /** The types that a statement expects for its parameters; {@code INVALID} where it accepts any. */
    public List<String> getParameterTypes(String sql) {
        return withPreparedStatement(sql, List.of(), statement -> {
            ParameterMetaData parameters = statement.getParameterMetaData();
            List<String> types = new ArrayList<>();
            for (int i = 1; i <= parameters.getParameterCount(); i++) {
                types.add(parameters.getParameterTypeName(i));
            }
            return types;
        });
    }

    /** Creates a temporary view. No file is opened until a statement reads the view. */
    public void createView(String name, String query) {
        execute("CREATE OR REPLACE TEMP VIEW " + Sql.quoteIdentifier(name) + " WITH (DEFER_BINDING) AS " + query);
    }

    /**
     * Inserts rows into a new temporary table, and returns the query that reads them in order.
     *
     * @param rows each value is null, an {@link Instant}, or an object whose string form is valid for its column's
     *     type
     */
    public String createTempTable(List<Column> columns, Stream<? extends List<?>> rows) {
        String table = "rows " + UUID.randomUUID();
        execute("CREATE TEMP TABLE " + Sql.quoteIdentifier(table) + " ("
                + Sql.join(columns, column -> Sql.quoteIdentifier(column.name()) + " VARCHAR") + ")");
        try (DuckDBAppender appender = connection.createAppender("temp", "main", table)) {
            for (Iterator<? extends List<?>> iterator = rows.iterator(); iterator.hasNext(); ) {
                appender.beginRow();
                for (Object value : iterator.next()) {
                    appender.append(Objects.toString(value, null));
                }
                appender.endRow();
            }
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
        return "SELECT "
                + Sql.join(
                        columns,
                        column -> "CAST(" + Sql.quoteIdentifier(column.name()) + " AS " + column.type() + ") AS "
                                + Sql.quoteIdentifier(column.name()))
                + " FROM " + Sql.quoteIdentifier(table);
    }

    /**
     * Runs {@code action}, and cancels this session if it takes longer than {@code timeout}.
     *
     * @param timeoutMessage starts the message of the {@code query_timeout} error, which ends with the timeout
     */
    public <T> T runWithTimeout(Duration timeout, String timeoutMessage, Supplier<T> action) {
        CompletableFuture<Boolean> expired =
                new CompletableFuture<Boolean>().completeOnTimeout(true, timeout.toMillis(), TimeUnit.MILLISECONDS);
        var unused = expired.thenRun(this::cancel);
        try {
            return action.get();
        } catch (FreshetException e) {
            throw e.code() == ErrorCode.CANCELLED && expired.isDone()
                    ? new FreshetException(
                            ErrorCode.QUERY_TIMEOUT, timeoutMessage + " (" + Durations.format(timeout) + ").", e)
                    : e;
        } finally {
            expired.cancel(false);
        }
    }

    /** Makes the running statement, and every later one, fail as cancelled. */
    public void cancel() {
        cancelled = true;
        Statement statement = runningStatement;
        try {
            if (statement != null && !statement.isClosed()) {
                statement.cancel();
            }
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    /** Prepares a query whose result is read chunk by chunk, across calls. The caller closes it. */
    DuckDBPreparedStatement prepareChunked(String sql) throws SQLException {
        return connection.prepareStatement(sql).unwrap(DuckDBPreparedStatement.class);
    }

    private interface StatementFactory<S> {
        S open() throws SQLException;
    }

    private interface StatementAction<S, T> {
        T run(S statement) throws SQLException;
    }

    private <T> T withPreparedStatement(String sql, List<?> parameters, StatementAction<PreparedStatement, T> action) {
        return withStatement(() -> connection.prepareStatement(sql), statement -> {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(
                        i + 1, parameters.get(i) instanceof List<?> list ? createArray(list) : parameters.get(i));
            }
            return action.run(statement);
        });
    }

    private <S extends Statement, T> T withStatement(StatementFactory<S> factory, StatementAction<S, T> action) {
        try (S statement = factory.open()) {
            runningStatement = statement;
            if (cancelled) {
                throw new FreshetException(ErrorCode.CANCELLED, "The statement was cancelled.");
            }
            return action.run(statement);
        } catch (SQLException e) {
            EngineException failure = EngineErrors.translate(e);
            if (failure.code() == ErrorCode.INTERNAL) {
                onInternalError.run();
            }
            throw failure;
        } finally {
            runningStatement = null;
        }
    }

    /** Runs the start of a query again through the driver's interface of chunks, which keeps the cause. */
    private EngineException findCause(String sql, List<?> parameters, EngineException original) {
        try {
            withPreparedStatement(sql, parameters, statement -> {
                try (DuckDBChunkedResult result =
                        statement.unwrap(DuckDBPreparedStatement.class).query()) {
                    int chunks = 0;
                    while (chunks < MAX_READ_AHEAD_CHUNKS && result.nextChunk()) {
                        chunks++;
                    }
                    return chunks;
                }
            });
        } catch (EngineException cause) {
            return cause;
        }
        return new EngineException(
                ErrorCode.OUT_OF_MEMORY,
                "The statement failed once and not again, most likely for memory that others held; try again.",
                null,
                original);
    }

    private Object createArray(List<?> values) throws SQLException {
        Object first = values.stream().filter(Objects::nonNull).findFirst().orElse(null);
        String type = first == null ? "\"NULL\"" : ELEMENT_TYPES.getOrDefault(first.getClass(), "VARCHAR");
        return connection.createArrayOf(type, values.toArray());
    }
}
