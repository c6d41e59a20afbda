package dev.freshet.engine;

import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Formats identifiers and values as SQL text. No other class quotes or escapes them. */
public final class Sql {
    private Sql() {}

    public static String quoteIdentifier(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String quoteString(String value) {
        String quoted = "'" + value.replace("'", "''") + "'";
        return value.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    public static String formatTimestamp(Instant value) {
        return "make_timestamp(" + Times.toMicros(value) + "::BIGINT)";
    }

    /**
     * A list for {@code allowed_directories}. The engine checks a path before and after glob expansion, so both forms
     * are listed.
     */
    static String formatAllowedDirectories(List<Path> directories) {
        return "["
                + join(
                        directories,
                        directory -> quoteString(directory.toAbsolutePath().toString()) + ", " + escapeGlob(directory))
                + "]";
    }

    /** A list of files for a table function, with the glob characters {@code *?[} escaped. */
    public static String formatFileList(List<Path> files) {
        return "[" + join(files, Sql::escapeGlob) + "]";
    }

    private static String escapeGlob(Path path) {
        return quoteString(path.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
    }

    /** The SQL of the items, separated by commas. */
    public static <T> String join(Collection<T> items, Function<T, String> sql) {
        return items.stream().map(sql).collect(Collectors.joining(", "));
    }

    /**
     * The condition that {@code time} lies in {@code ranges}. It is not true for NULL unless the ranges are unbounded.
     */
    public static String formatRangeCondition(String time, TimeRanges ranges) {
        return ranges.isEmpty() ? "false" : formatRangeCondition(time, ranges.ranges());
    }

    /** Many ranges become a search tree, which keeps the expression shallow and a row's cost logarithmic. */
    private static String formatRangeCondition(String time, List<TimeRange> ranges) {
        if (ranges.size() > 1) {
            int middle = ranges.size() / 2;
            return "(" + formatRangeCondition(time, List.of(ranges.get(0).span(ranges.get(ranges.size() - 1))))
                    + " AND CASE WHEN " + time + " < "
                    + formatTimestamp(ranges.get(middle).start())
                    + " THEN " + formatRangeCondition(time, ranges.subList(0, middle))
                    + " ELSE " + formatRangeCondition(time, ranges.subList(middle, ranges.size())) + " END)";
        }
        TimeRange range = ranges.get(0);
        String from = Times.isLimit(range.start()) ? "true" : time + " >= " + formatTimestamp(range.start());
        String to = Times.isLimit(range.end()) ? "true" : time + " < " + formatTimestamp(range.end());
        return "(" + from + " AND " + to + ")";
    }

    /** A query that reads each named relation as a table of that name. */
    public static String withRelations(Map<String, String> relations, String query) {
        String tables = join(
                relations.entrySet(),
                each -> quoteIdentifier(each.getKey()) + " AS NOT MATERIALIZED (" + each.getValue() + ")");
        return (relations.isEmpty() ? "" : "WITH " + tables + " ") + "SELECT * FROM (\n" + query + "\n)";
    }
}
