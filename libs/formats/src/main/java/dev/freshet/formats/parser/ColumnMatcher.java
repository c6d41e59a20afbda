package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.directory.FileProblem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Matches declared columns to the field names of a file, ignoring letter case and surrounding spaces. */
public final class ColumnMatcher {
    private static final int MAX_LISTED_NAMES = 20;
    private static final int MAX_LISTED_NAME_LENGTH = 80;

    private ColumnMatcher() {}

    /** Returns the field names or paths of a column, in order of preference. */
    public static List<String> getSourceNames(FeedColumn column) {
        return column.from().isEmpty() ? List.of(column.name()) : column.from();
    }

    /** Returns the index of the first of the column's names that {@code header} has. */
    public static OptionalInt findIndex(List<String> header, FeedColumn column) {
        return getSourceNames(column).stream()
                .flatMapToInt(name -> findIndex(header, name).stream())
                .findFirst();
    }

    /** Returns the index of {@code name} in {@code header}. A duplicate name is ambiguous and fails the file. */
    public static OptionalInt findIndex(List<String> header, String name) {
        String normalized = normalize(name);
        int[] matches = IntStream.range(0, header.size())
                .filter(index -> normalize(header.get(index)).equals(normalized))
                .toArray();
        if (matches.length > 1) {
            throw new BadFileException("The file has the column '" + name + "' " + matches.length + " times.");
        }
        return Arrays.stream(matches).findFirst();
    }

    /** Fails a file that has none of the declared columns, or lacks a mandatory one. */
    public static void requirePresent(InputSchema schema, Set<String> found, List<String> header) {
        List<FeedColumn> columns = schema.getColumns();
        for (FeedColumn column : columns) {
            if (!found.contains(column.name()) && schema.isMandatory(column)) {
                throw new BadFileException("The file lacks the " + (schema.isTimeColumn(column) ? "time" : "required")
                        + " column '" + column.name() + "'. It has " + formatNames(header) + ". "
                        + suggestFix(schema, column));
            }
        }
        if (found.isEmpty() && !columns.isEmpty()) {
            throw new BadFileException("The file has none of the declared columns. It has " + formatNames(header) + ". "
                    + suggestFix(schema, columns.get(0)));
        }
    }

    /** Describes the declared columns that were not found, and the fields that no column reads. */
    public static List<String> describeDrift(InputSchema schema, Set<String> found, List<String> unused) {
        List<String> missing = schema.getColumns().stream()
                .map(FeedColumn::name)
                .filter(name -> !found.contains(name))
                .toList();
        List<String> undeclared =
                unused.stream().filter(name -> !name.isBlank()).toList();
        List<String> drift = new ArrayList<>();
        if (!missing.isEmpty()) {
            drift.add(FileProblem.MISSING_COLUMNS_PREFIX + formatNames(missing) + ".");
        }
        if (!undeclared.isEmpty()) {
            drift.add("Not declared: " + formatNames(undeclared) + ".");
        }
        return drift;
    }

    static String normalize(String name) {
        return name.replace('\u00a0', ' ').strip().toLowerCase(Locale.ROOT);
    }

    static String formatNames(List<String> names) {
        String listed = names.stream()
                .limit(MAX_LISTED_NAMES)
                .map(name -> "'" + StringUtils.abbreviate(name, MAX_LISTED_NAME_LENGTH) + "'")
                .collect(Collectors.joining(", "));
        return names.size() > MAX_LISTED_NAMES
                ? listed + " and " + (names.size() - MAX_LISTED_NAMES) + " more"
                : listed;
    }

    private static String suggestFix(InputSchema schema, FeedColumn column) {
        return "Give the file's name for it in `columns." + column.name() + ".from`"
                + (schema.feed().format() == Feed.FileFormat.CSV
                        ? ", or set `csv.delimiter`, `csv.skip` or `csv.header`."
                        : ".");
    }
}
