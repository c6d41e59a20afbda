package dev.freshet.engine.result;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Set;

/** Rows of any types, with one call to the driver for each value. */
final class DriverRows implements ResultRows {
    /** The types that count microseconds since 1970. */
    static final Set<String> TIMESTAMP_TYPES = Set.of("TIMESTAMP", "TIMESTAMP WITH TIME ZONE");

    private final ResultSet result;
    private final List<Column> columns;
    private final boolean[] isTimestamp;

    DriverRows(ResultSet result, List<Column> columns) {
        this.result = result;
        this.columns = columns;
        this.isTimestamp = new boolean[columns.size()];
        for (int column = 0; column < isTimestamp.length; column++) {
            isTimestamp[column] = TIMESTAMP_TYPES.contains(columns.get(column).type());
        }
    }

    @Override
    public boolean next() {
        try {
            return result.next();
        } catch (SQLException e) {
            throw new DriverException(e);
        }
    }

    @Override
    public void read(int column, ValueSink sink) throws IOException {
        try {
            if (!isTimestamp[column]) {
                sink.writeObject(DriverValues.convert(result.getObject(column + 1)));
                return;
            }
            long micros = result.getLong(column + 1);
            if (result.wasNull()) {
                sink.writeObject(null);
            } else {
                sink.writeTimestamp(micros);
            }
        } catch (SQLException e) {
            throw new DriverException(e);
        } catch (DateTimeException e) {
            throw new FreshetException(
                    ErrorCode.SQL_FAILED,
                    "The column '" + columns.get(column).name()
                            + "' holds a time that ISO 8601 cannot represent; cast it to VARCHAR.",
                    e);
        }
    }

    /** The result is closed with its statement. */
    @Override
    public void close() {}
}
