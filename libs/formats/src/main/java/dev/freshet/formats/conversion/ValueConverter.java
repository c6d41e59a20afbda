package dev.freshet.formats.conversion;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds the SQL that converts a field to its column's type, or to NULL where a cast would fail, round or guess. The
 * result may refer to columns that it adds to the {@link ProjectionBuilder}. An instance converts one field.
 */
public final class ValueConverter {
    private static final Pattern INTEGER_TYPE = Pattern.compile("U?(TINYINT|SMALLINT|INTEGER|BIGINT)");
    private static final Pattern DECIMAL_TYPE = Pattern.compile("DECIMAL\\(\\d+, ?(\\d+)\\)");

    /** Below this magnitude, a double represents every integer and preserves a fraction. */
    private static final String MAX_EXACT_DOUBLE = "1e15";

    private final ProjectionBuilder projections;
    private final FeedColumn column;
    private final boolean decimalComma;
    private final TimeConverter timeConverter;

    /** {@code latestTime} supplies SQL for the latest time to which a pattern without a year resolves. */
    public ValueConverter(
            ProjectionBuilder projections,
            FeedColumn column,
            ZoneId zone,
            boolean decimalComma,
            Supplier<String> latestTime) {
        this.projections = projections;
        this.column = column;
        this.decimalComma = decimalComma;
        this.timeConverter = new TimeConverter(projections, column, zone, latestTime);
    }

    public static String toText(FieldQuery.Field field) {
        return switch (field.type()) {
            case "VARCHAR" -> field.sql();
            case "BLOB" -> "coalesce(TRY(decode(" + field.sql() + ")), " + tryCast(field.sql(), "VARCHAR") + ")";
            default -> tryCast(field.sql(), "VARCHAR");
        };
    }

    static String tryCast(String value, String type) {
        return "TRY_CAST(" + value + " AS " + type + ")";
    }

    public String convertField(FieldQuery.Field field) {
        String type = column.type();
        String sql = field.sql();
        if (field.type().equals("VARCHAR")) {
            return convertText(sql);
        }
        if (isTime() && (field.type().equals("DATE") || field.type().startsWith("TIMESTAMP"))) {
            return timeConverter.convertTime(field);
        }
        if (field.type().equals(type)) {
            return sql;
        }
        if (type.equals("JSON")) {
            return "to_json(" + sql + ")";
        }
        if (isInteger() && field.type().equals("DOUBLE")) {
            return "CASE WHEN " + sql + " = trunc(" + sql + ") AND abs(" + sql + ") < " + MAX_EXACT_DOUBLE + " THEN "
                    + tryCast(sql, type) + " END";
        }
        if (isNumber() && INTEGER_TYPE.matcher(field.type()).matches()) {
            return tryCast(sql, type);
        }
        return convertText(toText(field));
    }

    public String convertText(String text) {
        if (isTime()) {
            return timeConverter.convertText(text);
        }
        if (isNumber()) {
            // With a decimal comma, 1.234 is ambiguous: a thousands separator, or a file with a decimal point.
            return convertNumber(
                    decimalComma
                            ? "CASE WHEN NOT contains(" + text + ", '.') THEN replace(" + text + ", ',', '.') END"
                            : text);
        }
        return switch (column.type()) {
            case "BOOLEAN" -> tryCast("trim(" + text + ")", "BOOLEAN");
            case "JSON" -> "CASE WHEN json_valid(" + text + ") THEN " + tryCast(text, "JSON") + " END";
            default -> text;
        };
    }

    /** Converts the result of an {@code expr}: text like a field, and any other type with a SQL cast. */
    public String convertResult(String result) {
        String isText = "typeof(" + result + ") = 'VARCHAR'";
        String value = column.type().equals("JSON") ? "to_json(" + result + ")" : tryCast(result, column.type());
        return "CASE WHEN " + isText + " THEN "
                + convertText(projections.bind("CASE WHEN " + isText + " THEN " + tryCast(result, "VARCHAR") + " END"))
                + (isTime() ? " WHEN isfinite(" + value + ") THEN " : " ELSE ") + value + " END";
    }

    /**
     * A local time that occurs twice was converted to its later instant. Returns the column that has the earlier one,
     * and NULL for every other value; empty if the field cannot be such a time.
     */
    public Optional<String> getEarlierInstant() {
        return timeConverter.getEarlierInstant();
    }

    /** Returns SQL for the message that says why {@code text} is invalid and which key would fix it. */
    public String buildErrorMessage(String text, Feed.FileFormat format) {
        String start =
                Sql.quoteString("The column '" + column.name() + "' holds '") + " || left(" + text + ", 100) || ";
        String expected = "', which is not " + describeType() + ".";
        if (isTime()) {
            boolean hasAbbreviation = column.formats().stream().anyMatch(pattern -> pattern.contains("%Z"));
            return start
                    + Sql.quoteString(expected + " Give its format in `columns." + column.name() + ".format`."
                            + (hasAbbreviation ? " %Z reads only UTC, GMT and the abbreviations of `timezone`." : ""));
        }
        String typeFix =
                " If the value is right, change `columns." + column.name() + ".type` or give the column an `expr`.";
        if (format != Feed.FileFormat.CSV && format != Feed.FileFormat.LINES) {
            return start + Sql.quoteString(expected + typeFix);
        }
        String mark = decimalComma ? "." : ",";
        return start + Sql.quoteString(expected) + " || CASE WHEN regexp_full_match(" + text + ", ' *[-+]?\\d*[" + mark
                + "]\\d+ *') THEN "
                + Sql.quoteString(" If '" + mark
                        + "' is its decimal mark, set `csv.decimal`; if it groups thousands, remove it with an `expr`.")
                + " WHEN regexp_matches(" + text + ", '\\d') THEN " + Sql.quoteString(typeFix)
                + " ELSE ' If that means NULL, list it in `csv.nulls`.' END";
    }

    /** The cast to DOUBLE accepts no hexadecimal literal, so it decides what is a number. */
    private String convertNumber(String text) {
        String value = projections.bind(tryCast(text, column.type()));
        if (column.type().equals("DOUBLE")) {
            return "CASE WHEN isfinite(" + value + ") OR NOT regexp_matches(" + text + ", '\\d') THEN " + value
                    + " END";
        }
        Matcher decimal = DECIMAL_TYPE.matcher(column.type());
        String scale = decimal.matches() ? decimal.group(1) : "0";
        String asDouble = tryCast(text, "DOUBLE");
        String sameDouble = tryCast(value + "::VARCHAR", "DOUBLE") + " = " + asDouble;
        return "CASE WHEN " + value + " IS NULL OR " + value + "::VARCHAR = " + text + " THEN " + value
                + " WHEN " + text + " ILIKE '%e%'"
                + (isInteger() ? " OR abs(" + asDouble + ") < " + MAX_EXACT_DOUBLE : "")
                + " THEN CASE WHEN " + sameDouble + " THEN " + value + " END"
                + " WHEN " + asDouble + " IS NOT NULL AND NOT regexp_matches(" + text + ", '\\.\\d{" + scale
                + ",}[1-9]') THEN " + value + " END";
    }

    private String describeType() {
        return switch (column.type()) {
            case "INTEGER" -> "an int";
            case "JSON" -> "JSON";
            case "DATE", "TIMESTAMP" ->
                "a " + column.type().toLowerCase(Locale.ROOT) + " in "
                        + (column.formats().isEmpty() ? "ISO 8601" : String.join(" or ", column.formats()));
            default -> "a " + column.type().toLowerCase(Locale.ROOT);
        };
    }

    private boolean isTime() {
        return column.type().equals("TIMESTAMP") || column.type().equals("DATE");
    }

    private boolean isInteger() {
        return INTEGER_TYPE.matcher(column.type()).matches();
    }

    private boolean isNumber() {
        return isInteger() || column.type().equals("DOUBLE") || column.type().startsWith("DECIMAL");
    }
}
