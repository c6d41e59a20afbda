package dev.freshet.engine;

import java.util.regex.Pattern;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * How a column's values pass through a Java table function without loss. The driver copies only scalar vectors, and converts
 * dates and times through objects, so every type is encoded as {@code BIGINT}, {@code DOUBLE} or its text.
 */
enum ValueEncoding {
    INTEGER(DuckDBColumnType.BIGINT),
    FLOAT(DuckDBColumnType.DOUBLE),
    DATE(DuckDBColumnType.BIGINT),
    TIMESTAMP(DuckDBColumnType.BIGINT),
    TIMESTAMP_WITH_ZONE(DuckDBColumnType.BIGINT),
    TEXT(DuckDBColumnType.VARCHAR);

    /** Matches the type, and not a struct's field of that name, which is followed by its own type. */
    private static final Pattern JSON_TYPE = Pattern.compile("(?<![\\w\"'])JSON(?![\\w\"' ])");

    /** The text of these does not say which type a value has. */
    private static final Pattern AMBIGUOUS_TYPE = Pattern.compile("\\b(UNION\\(|VARIANT\\b|GEOMETRY\\b)");

    private final DuckDBColumnType vectorType;

    ValueEncoding(DuckDBColumnType vectorType) {
        this.vectorType = vectorType;
    }

    static boolean isLossless(String sqlType) {
        return !AMBIGUOUS_TYPE.matcher(sqlType).find();
    }

    static ValueEncoding of(String sqlType) {
        return switch (sqlType) {
            case "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER" -> INTEGER;
            case "FLOAT", "DOUBLE" -> FLOAT;
            case "DATE" -> DATE;
            case "TIMESTAMP" -> TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE" -> TIMESTAMP_WITH_ZONE;
            default -> TEXT;
        };
    }

    DuckDBColumnType getVectorType() {
        return vectorType;
    }

    /** The expression that converts {@code value} to the vector type. */
    String formatEncoding(String value, String sqlType) {
        return switch (this) {
            case INTEGER, FLOAT -> formatCast(value, vectorType.name());
            case TEXT -> formatCast(formatCast(value, replaceJson(sqlType)), "VARCHAR");
            case DATE -> encodeInfinity(value, value + " - DATE '1970-01-01'");
            case TIMESTAMP, TIMESTAMP_WITH_ZONE -> encodeInfinity(value, "epoch_us(" + value + ")");
        };
    }

    /** The inverse of {@link #formatEncoding}. */
    String formatDecoding(String value, String sqlType) {
        return switch (this) {
            case INTEGER, FLOAT -> formatCast(value, sqlType);
            case TEXT -> formatCast(formatCast(value, replaceJson(sqlType)), sqlType);
            case DATE -> decodeInfinity(value, sqlType, "DATE '1970-01-01' + CAST(" + value + " AS INTEGER)");
            case TIMESTAMP -> decodeInfinity(value, sqlType, "make_timestamp(" + value + ")");
            case TIMESTAMP_WITH_ZONE -> decodeInfinity(value, sqlType, "make_timestamptz(" + value + ")");
        };
    }

    void copyValues(DuckDBReadableVector source, DuckDBWritableVector target, int rowCount) {
        if (this == TEXT) {
            String[] values = new String[rowCount];
            for (int row = 0; row < rowCount; row++) {
                values[row] = source.getString(row);
            }
            target.setStrings(0, values);
            return;
        }
        for (int row = 0; row < rowCount; row++) {
            if (source.isNull(row)) {
                target.setNull(row);
            } else if (this == FLOAT) {
                target.setDouble(row, source.getDouble(row));
            } else {
                target.setLong(row, source.getLong(row));
            }
        }
    }

    /** Inside the text of a nested value, JSON is not quoted as other strings are. */
    private static String replaceJson(String sqlType) {
        return JSON_TYPE.matcher(sqlType).replaceAll("VARCHAR");
    }

    private static String formatCast(String value, String sqlType) {
        return "CAST(" + value + " AS " + sqlType + ")";
    }

    private static String encodeInfinity(String value, String finiteValue) {
        return "CASE " + value + " WHEN 'infinity' THEN " + Long.MAX_VALUE + " WHEN '-infinity' THEN " + -Long.MAX_VALUE
                + " ELSE " + finiteValue + " END";
    }

    private static String decodeInfinity(String value, String sqlType, String finiteValue) {
        return "CASE " + value + " WHEN " + Long.MAX_VALUE + " THEN CAST('infinity' AS " + sqlType + ") WHEN "
                + -Long.MAX_VALUE + " THEN CAST('-infinity' AS " + sqlType + ") ELSE " + finiteValue + " END";
    }
}
