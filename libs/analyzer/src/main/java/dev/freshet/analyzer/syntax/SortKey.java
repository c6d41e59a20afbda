package dev.freshet.analyzer.syntax;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** One key of an ORDER BY. The engine's default is ascending, with NULLs last in either direction. */
public record SortKey(Expression expression, boolean isDescending, boolean isNullsFirst) {
    public SortKey mapExpression(UnaryOperator<Expression> mapper) {
        return new SortKey(mapper.apply(expression), isDescending, isNullsFirst);
    }

    public static List<SortKey> mapExpressions(List<SortKey> keys, UnaryOperator<Expression> mapper) {
        return keys.stream().map(key -> key.mapExpression(mapper)).toList();
    }

    public String toSql() {
        return expression.toSql() + (isDescending ? " DESC" : "") + (isNullsFirst ? " NULLS FIRST" : "");
    }

    /** An ORDER BY clause with a leading space; empty for no keys. */
    public static String toOrderBy(List<SortKey> keys) {
        return keys.isEmpty()
                ? ""
                : keys.stream().map(SortKey::toSql).collect(Collectors.joining(", ", " ORDER BY ", ""));
    }
}
