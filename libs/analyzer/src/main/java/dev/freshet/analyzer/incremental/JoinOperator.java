package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.analyzer.syntax.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An inner, left, semi or anti join. It has no state, and each kind is linear in its left input.
 *
 * @param residual the rest of the join condition
 * @param asOf for an ASOF join, its inequality
 */
public record JoinOperator(
        JoinKind kind,
        DeltaOperator left,
        DeltaOperator right,
        List<JoinKey> keys,
        Expression residual,
        Optional<AsOfCondition> asOf)
        implements DeltaOperator {
    /** An equality of two columns of one type. */
    public record JoinKey(PlanColumn left, PlanColumn right, boolean matchesNulls) {
        String toSql() {
            return left.toSql() + (matchesNulls ? " IS NOT DISTINCT FROM " : " = ") + right.toSql();
        }
    }

    /** The comparison {@code left operator right} of two columns of one type. */
    public record AsOfCondition(PlanColumn left, ComparisonOperator operator, PlanColumn right) {
        /** The ordinal of {@code column}, oriented so that a left row matches the nearest right row at or before it. */
        public Optional<String> findOrdinal(PlanColumn column) {
            boolean isDescending = operator == ComparisonOperator.LESS || operator == ComparisonOperator.LESS_OR_EQUAL;
            return OperatorSql.findOrdinal(new SortKey(column, isDescending, false));
        }
    }

    /** The input that a column, a key or a delta belongs to. */
    public enum JoinSide {
        LEFT,
        RIGHT;

        public JoinSide getOpposite() {
            return this == LEFT ? RIGHT : LEFT;
        }
    }

    @Override
    public List<PlanColumn> columns() {
        return kind.isFiltering()
                ? left.columns()
                : Stream.concat(left.columns().stream(), right.columns().stream())
                        .toList();
    }

    @Override
    public List<DeltaOperator> getInputs() {
        return List.of(left, right);
    }

    @Override
    public String toSql(List<String> inputs) {
        return join(inputs.get(0), inputs.get(1), "");
    }

    public DeltaOperator getInput(JoinSide side) {
        return side == JoinSide.LEFT ? left : right;
    }

    public List<PlanColumn> getKeyColumns(JoinSide side) {
        return keys.stream()
                .map(key -> side == JoinSide.LEFT ? key.left() : key.right())
                .toList();
    }

    /** Whether the join is linear in its right input too. */
    public boolean isBilinear() {
        return kind == JoinKind.INNER && asOf.isEmpty();
    }

    /** Joins two queries. {@code weight} is empty, or the expression of the result's weight over the aliases l and r. */
    public String join(String leftRows, String rightRows, String weight) {
        List<String> conditions =
                new ArrayList<>(keys.stream().map(JoinKey::toSql).toList());
        conditions.add(asOf.map(each -> each.left().toSql() + " "
                        + each.operator().toSql() + " " + each.right().toSql())
                .orElse(residual.toSql()));
        return "SELECT " + OperatorSql.list(columns())
                + (weight.isEmpty() ? "" : ", " + weight + " AS " + OperatorSql.WEIGHT)
                + " FROM (" + leftRows + ") AS l " + (asOf.isPresent() ? "ASOF " : "") + kind + " JOIN ("
                + breakTies(rightRows) + ") AS r ON "
                + String.join(" AND ", conditions);
    }

    /**
     * The keys that {@code rows} of {@code side} can match, named as the columns of {@code namedAs}.
     *
     * @param extraColumns empty, or more items that start with a comma
     */
    public String selectKeys(String rows, JoinSide side, JoinSide namedAs, String extraColumns) {
        List<String> items = new ArrayList<>();
        List<String> conditions = new ArrayList<>(List.of("true"));
        for (int i = 0; i < keys.size(); i++) {
            String column = getKeyColumns(side).get(i).toSql();
            items.add(column + " AS " + getKeyColumns(namedAs).get(i).toSql());
            if (!keys.get(i).matchesNulls()) {
                conditions.add(column + " IS NOT NULL");
            }
        }
        return "SELECT " + (items.isEmpty() ? "true" : String.join(", ", items)) + extraColumns + " FROM (" + rows
                + ") WHERE " + String.join(" AND ", conditions);
    }

    /** An ASOF join may match any of the right rows that tie, but a deletion must find the row that was inserted. */
    private String breakTies(String rightRows) {
        if (asOf.isEmpty()) {
            return rightRows;
        }
        List<PlanColumn> group = Stream.concat(
                        getKeyColumns(JoinSide.RIGHT).stream(),
                        Stream.of(asOf.get().right()))
                .toList();
        return OperatorSql.select(right.columns(), rightRows) + " QUALIFY row_number() OVER ("
                + OperatorSql.partitionBy(group)
                + SortKey.toOrderBy(OperatorSql.breakTies(List.of(), group, right.columns())) + ") = 1";
    }
}
