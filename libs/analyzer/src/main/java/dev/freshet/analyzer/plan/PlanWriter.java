package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.Sql;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a plan as SQL, with one nested SELECT for each node. */
final class PlanWriter {
    private PlanWriter() {}

    static String write(PlanNode node) {
        if (node instanceof PlanNode.Scan scan) {
            return "SELECT "
                    + writeItems(
                            scan.columns(), column -> Sql.quoteIdentifier(column.label()) + " AS " + column.toSql())
                    + " FROM " + Sql.quoteIdentifier(scan.table());
        } else if (node instanceof PlanNode.Values values) {
            String rows = Sql.join(values.rows(), row -> "(" + writeItems(row, Expression::toSql) + ")");
            return selectColumns(node) + " FROM (VALUES " + rows + ")"
                    + (values.columns().isEmpty() ? "" : writeAlias(node));
        } else if (node instanceof PlanNode.TableFunction function) {
            return selectColumns(node) + " FROM " + function.call().toSql() + writeAlias(node);
        } else if (node instanceof PlanNode.Filter filter) {
            return selectColumns(node) + writeFrom(filter.input()) + " WHERE "
                    + filter.condition().toSql();
        } else if (node instanceof PlanNode.Project project) {
            return "SELECT " + writeItems(project.assignments(), Assignment::toSql) + writeFrom(project.input());
        } else if (node instanceof PlanNode.Aggregate aggregate) {
            return writeAggregate(aggregate);
        } else if (node instanceof PlanNode.Window window) {
            return writeExtension(window.input(), window.calls());
        } else if (node instanceof PlanNode.Unnest unnest) {
            return writeExtension(unnest.input(), unnest.calls());
        } else if (node instanceof PlanNode.Join join) {
            return selectColumns(node) + writeFrom(join.left()) + (join.isAsOf() ? " ASOF " : " ") + join.kind()
                    + " JOIN (" + write(join.right()) + ") ON "
                    + join.condition().toSql();
        } else if (node instanceof PlanNode.SetOperation operation) {
            String branches = operation.inputs().stream()
                    .map(input -> "(" + write(input) + ")")
                    .collect(Collectors.joining(" " + operation.operator() + (operation.isAll() ? " ALL " : " ")));
            return selectColumns(node) + " FROM (" + branches + ")" + writeAlias(node);
        } else if (node instanceof PlanNode.Distinct distinct) {
            return "SELECT DISTINCT ON (" + Sql.join(distinct.keys(), Expression::toSql) + ") *"
                    + writeFrom(distinct.input()) + SortKey.toOrderBy(distinct.orderBy());
        } else if (node instanceof PlanNode.Sort sort) {
            return selectColumns(node) + writeFrom(sort.input()) + SortKey.toOrderBy(sort.orderBy());
        } else if (node instanceof PlanNode.Limit limit) {
            return selectColumns(node)
                    + writeFrom(limit.input())
                    + SortKey.toOrderBy(limit.orderBy())
                    + limit.limit().map(count -> " LIMIT " + count.toSql()).orElse("")
                    + limit.offset().map(count -> " OFFSET " + count.toSql()).orElse("");
        }
        throw new UnsupportedPlanException(
                node instanceof PlanNode.Opaque opaque ? opaque.construct() : PlanNode.Pivot.CONSTRUCT);
    }

    private static String writeAggregate(PlanNode.Aggregate aggregate) {
        List<Assignment> items = Stream.concat(aggregate.keys().stream(), aggregate.calls().stream())
                .toList();
        String sets = Sql.join(
                aggregate.groupingSets(),
                set -> "(" + Sql.join(new TreeSet<>(set), index -> Integer.toString(index + 1)) + ")");
        return "SELECT " + writeItems(items, Assignment::toSql) + writeFrom(aggregate.input())
                + " GROUP BY GROUPING SETS (" + sets + ")";
    }

    private static String writeExtension(PlanNode input, List<Assignment> added) {
        return write(PlanNode.Project.of(input, input.getColumns(), added));
    }

    private static String selectColumns(PlanNode node) {
        return "SELECT " + writeItems(node.getColumns(), PlanColumn::toSql);
    }

    private static String writeFrom(PlanNode input) {
        return " FROM (" + write(input) + ")";
    }

    private static String writeAlias(PlanNode node) {
        return " AS _t" + node.getColumns().get(0).id() + "(" + Sql.join(node.getColumns(), PlanColumn::toSql) + ")";
    }

    /** SQL has no relation without columns, so a constant stands in for an empty list. */
    private static <T> String writeItems(List<T> items, Function<T, String> writer) {
        return items.isEmpty() ? "true" : Sql.join(items, writer);
    }
}
