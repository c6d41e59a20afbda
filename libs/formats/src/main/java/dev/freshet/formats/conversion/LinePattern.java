package dev.freshet.formats.conversion;

import dev.freshet.engine.Sql;
import dev.freshet.formats.parser.ColumnMatcher;
import dev.freshet.formats.parser.InputSchema;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The {@code pattern} of {@code format: lines}. The engine matches it with RE2, in linear time.
 *
 * @param pattern the user's pattern, wrapped in one more group and without group names
 * @param groups the index of each column's group in {@code pattern}
 */
public record LinePattern(
        String pattern, int groupCount, Map<String, Integer> groups, List<String> nullTokens, Set<String> textColumns) {
    /** Matches an escape, a character class, or an opening parenthesis with its group name or non-capturing marker. */
    private static final Pattern TOKEN =
            Pattern.compile("\\\\Q.*?\\\\E|\\\\.|\\[\\^?]?(?:\\[:\\w+:]|\\\\.|[^]])*+]|(\\()(?:\\?P?<(\\w+)>|(\\?))?");

    public static LinePattern of(InputSchema schema) {
        List<String> names = new ArrayList<>(List.of(""));
        String unnamed = TOKEN.matcher(schema.feed().pattern().orElseThrow()).replaceAll(token -> {
            if (token.group(1) == null || token.group(3) != null) {
                return Matcher.quoteReplacement(token.group());
            }
            names.add(Objects.requireNonNullElse(token.group(2), ""));
            return "(";
        });
        Map<String, Integer> groups = new HashMap<>();
        for (FeedColumn column : schema.getColumns()) {
            groups.put(
                    column.name(),
                    ColumnMatcher.findIndex(names, column)
                            .orElseThrow(() -> new FreshetException(
                                    ErrorCode.INVALID_DEFINITION,
                                    "There is no group (?<"
                                            + ColumnMatcher.getSourceNames(column)
                                                    .get(0) + ">...) for the column '" + column.name() + "'.")));
        }
        Set<String> textColumns = schema.getColumns().stream()
                .filter(column -> column.type().equals("VARCHAR"))
                .map(FeedColumn::name)
                .collect(Collectors.toSet());
        return new LinePattern(
                "(" + unnamed + ")", names.size(), groups, schema.feed().csv().nulls(), textColumns);
    }

    /** Adds the pattern's groups, as matched in {@link FieldQuery#TEXT}, to the fields of {@code lines}. */
    public FieldQuery extractFields(FieldQuery lines) {
        ProjectionBuilder projections = new ProjectionBuilder(lines.query());
        String names = Sql.join(IntStream.range(0, groupCount).boxed().toList(), group -> "'g" + group + "'");
        String match = projections.bind(
                "regexp_extract(" + FieldQuery.TEXT + ", " + Sql.quoteString(pattern) + ", [" + names + "])");
        Map<String, FieldQuery.Field> fields = new HashMap<>(lines.fields());
        groups.forEach((column, group) ->
                fields.put(column, FieldQuery.Field.ofText(replaceNullTokens(column, match + ".g" + group))));
        return new FieldQuery(
                projections.build(),
                fields,
                lines.parsedValues(),
                List.of(RowViolation.of("coalesce(" + match + ".g0, '') = ''", "The line does not match `pattern`.")));
    }

    private String replaceNullTokens(String column, String text) {
        String value = "nullif(" + text + ", '')";
        return nullTokens.isEmpty()
                ? value
                : "CASE WHEN " + (textColumns.contains(column) ? text : "trim(" + text + ")") + " NOT IN ("
                        + Sql.join(nullTokens, Sql::quoteString) + ") THEN " + value + " END";
    }
}
