package dev.freshet.analyzer.syntax;

import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Collate;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Lambda;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.engine.Sql;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes an expression as SQL that the engine parses back to the same tree. */
final class ExpressionWriter {
    private ExpressionWriter() {}

    static String write(Expression expression) {
        if (expression instanceof Literal literal) {
            return writeLiteral(literal);
        } else if (expression instanceof Call call) {
            return writeCall(call, false) + (call.exportsState() ? " EXPORT_STATE" : "");
        } else if (expression instanceof Operation operation) {
            if (operation.operator() == Operator.FIELD && operation.operands().get(1) instanceof Literal field) {
                return "((" + operation.operands().get(0).toSql() + ")." + Sql.quoteIdentifier(field.text()) + ")";
            }
            return writeOperation(
                    operation.operator(),
                    operation.operands().stream().map(Expression::toSql).toList());
        } else if (expression instanceof Comparison comparison) {
            return "(" + comparison.left().toSql() + " " + comparison.operator().toSql() + " "
                    + comparison.right().toSql() + ")";
        } else if (expression instanceof Cast cast) {
            return (cast.isTry() ? "TRY_CAST(" : "CAST(") + cast.operand().toSql() + " AS " + cast.type() + ")";
        } else if (expression instanceof WindowCall window) {
            String partition = window.partitionBy().isEmpty()
                    ? ""
                    : "PARTITION BY " + Sql.join(window.partitionBy(), Expression::toSql);
            return writeCall(window.call(), window.ignoresNulls()) + " OVER (" + partition
                    + SortKey.toOrderBy(window.orderBy()) + window.frame().toSql() + ")";
        } else if (expression instanceof Collate collate) {
            return "(" + collate.operand().toSql() + " COLLATE "
                    + writePath(List.of(collate.collation().split("\\.", -1))) + ")";
        } else if (expression instanceof Lambda lambda) {
            return "lambda " + Sql.join(lambda.parameters(), Sql::quoteIdentifier) + ": "
                    + lambda.body().toSql();
        } else if (expression instanceof Name name) {
            return writePath(name.path());
        } else if (expression instanceof Expression.Parameter parameter) {
            return "$" + parameter.name();
        }
        throw new IllegalArgumentException("Cannot write an unresolved expression as SQL: " + expression);
    }

    private static String writeLiteral(Literal literal) {
        return switch (literal.kind()) {
            case NULL -> "NULL";
            case BOOLEAN, INTEGER, NUMERIC ->
                literal.text().startsWith("-") ? "(" + literal.text() + ")" : literal.text();
            case STRING -> Sql.quoteString(literal.text());
            case HEX -> "x" + Sql.quoteString(literal.text());
            case BIT -> "b" + Sql.quoteString(literal.text());
        };
    }

    /** A symbolic operator is a function whose name needs quotes, as in {@code "+"(1, 2)}. */
    private static String writeCall(Call call, boolean ignoresNulls) {
        String arguments = Sql.join(
                call.arguments(),
                argument -> (argument.name().isEmpty() ? "" : Sql.quoteIdentifier(argument.name()) + " := ")
                        + argument.value().toSql());
        return (call.qualifier().isEmpty() ? "" : writePath(call.qualifier()) + ".")
                + Sql.quoteIdentifier(call.function())
                + "(" + (call.isDistinct() ? "DISTINCT " : "") + arguments + SortKey.toOrderBy(call.orderBy())
                + (ignoresNulls ? " IGNORE NULLS" : "") + ")"
                + call.filter()
                        .map(filter -> " FILTER (WHERE " + filter.toSql() + ")")
                        .orElse("");
    }

    private static String writeOperation(Operator operator, List<String> operands) {
        String first = operands.isEmpty() ? "" : operands.get(0);
        List<String> rest = operands.subList(Math.min(1, operands.size()), operands.size());
        return switch (operator) {
            case AND, OR -> "(" + String.join(" " + operator + " ", operands) + ")";
            case NOT -> "(NOT " + first + ")";
            case IS_NULL -> "(" + first + " IS NULL)";
            case IS_NOT_NULL -> "(" + first + " IS NOT NULL)";
            case IN -> "(" + first + " IN (" + String.join(", ", rest) + "))";
            case BETWEEN -> "(" + first + " BETWEEN " + String.join(" AND ", rest) + ")";
            case CASE ->
                IntStream.range(0, operands.size() / 2)
                        .mapToObj(i -> " WHEN " + operands.get(2 * i) + " THEN " + operands.get(2 * i + 1))
                        .collect(Collectors.joining(
                                "", "(CASE", " ELSE " + operands.get(operands.size() - 1) + " END)"));
            case COALESCE, TRY, GROUPING -> operator + "(" + String.join(", ", operands) + ")";
            case ARRAY_CONSTRUCTOR -> "(ARRAY[" + String.join(", ", operands) + "])";
            case SUBSCRIPT, SLICE, FIELD -> "((" + first + ")[(" + String.join("):(", rest) + ")])";

            case JSON_ARROW -> "(" + first + " -> " + rest.get(0) + ")";
            case UNPACK -> "UNPACK(" + first + ")";
        };
    }

    private static String writePath(List<String> path) {
        return path.stream().map(Sql::quoteIdentifier).collect(Collectors.joining("."));
    }
}
