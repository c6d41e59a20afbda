package dev.freshet.engine;

import dev.freshet.model.schema.Column;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A cursor over the rows of a query, valid only inside the reader that receives it. Columns are numbered from 1. A NULL reads as
 * null, 0 or false. Not thread-safe.
 */
public final class SqlResult {
    /** Carries a failure of the driver through a reader to the session, which translates it. */
    static final class DriverException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final SQLException failure;

        DriverException(SQLException failure) {
            super(failure);
            this.failure = failure;
        }
    }

    private interface DriverCall<T> {
        T run() throws SQLException;
    }

    private final ResultSet rows;

    SqlResult(ResultSet rows) {
        this.rows = rows;
    }

    /** Moves to the next row, and returns whether there is one. */
    public boolean next() {
        return call(rows::next);
    }

    /** The names and types of the columns. Each id is the column's number. */
    public List<Column> getColumns() {
        return call(() -> {
            ResultSetMetaData metadata = rows.getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int number = 1; number <= metadata.getColumnCount(); number++) {
                columns.add(new Column(number, metadata.getColumnLabel(number), metadata.getColumnTypeName(number)));
            }
            return columns;
        });
    }

    public String getString(int column) {
        return call(() -> rows.getString(column));
    }

    public String getString(String column) {
        return call(() -> rows.getString(column));
    }

    public long getLong(int column) {
        return call(() -> rows.getLong(column));
    }

    public long getLong(String column) {
        return call(() -> rows.getLong(column));
    }

    public int getInt(int column) {
        return call(() -> rows.getInt(column));
    }

    public double getDouble(int column) {
        return call(() -> rows.getDouble(column));
    }

    public boolean getBoolean(int column) {
        return call(() -> rows.getBoolean(column));
    }

    /** A number, boolean, string or map as its Java value. Other types have the driver's representation. */
    public Object getObject(int column) {
        return call(() -> rows.getObject(column));
    }

    public Object getObject(String column) {
        return call(() -> rows.getObject(column));
    }

    private static <T> T call(DriverCall<T> call) {
        try {
            return call.run();
        } catch (SQLException e) {
            throw new DriverException(e);
        }
    }
}
