package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.engine.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Translates a join: its equalities become keys of one type on both sides, and a full join becomes two joins. */
final class JoinCompiler {
    private final OperatorCompiler compiler;
    private final InputProjection left;
    private final InputProjection right;

    JoinCompiler(OperatorCompiler compiler) {
        this.compiler = compiler;
        this.left = new InputProjection(compiler.getFactory());
        this.right = new InputProjection(compiler.getFactory());
    }

    DeltaOperator compile(PlanNode.Join join, Set<PlanColumn> required) {
        List<JoinOperator.JoinKey> keys = new ArrayList<>();
        List<Expression> residual = new ArrayList<>();
        for (Expression conjunct : join.condition().getConjuncts()) {
            Optional<Expression.Comparison> equality = findComparison(
                            conjunct, join.left().getColumns(), join.right().getColumns())
                    .filter(comparison -> isEquality(comparison.operator()))
                    .flatMap(this::addOperands);
            // A column is a key at most once, so that the keys of both sides correspond one to one.
            if (equality.isPresent()
                    && keys.stream()
                            .noneMatch(key -> key.left().equals(equality.get().left())
                                    || key.right().equals(equality.get().right()))) {
                keys.add(new JoinOperator.JoinKey(
                        (PlanColumn) equality.get().left(),
                        (PlanColumn) equality.get().right(),
                        equality.get().operator() == ComparisonOperator.NOT_DISTINCT));
            } else {
                residual.add(conjunct);
            }
        }
        Optional<JoinOperator.AsOfCondition> asOf =
                join.isAsOf() ? Optional.of(compileAsOf(join, residual)) : Optional.empty();
        Expression condition = asOf.isPresent() ? Expression.Literal.TRUE : Expression.and(residual);
        Set<PlanColumn> read = new LinkedHashSet<>(required);
        read.addAll(PlanColumn.findIn(condition));
        left.addAll(OperatorCompiler.retain(join.left(), read));
        right.addAll(OperatorCompiler.retain(join.right(), read));
        DeltaOperator leftInput = compiler.compile(join.left(), left.getAssignments());
        DeltaOperator rightInput = compiler.compile(join.right(), right.getAssignments());
        if (join.kind().isFiltering()
                && condition.equals(Expression.Literal.TRUE)
                && !join.right().getTables().isEmpty()) {
            // Only a key's first and last row change the result, however many rows it has.
            rightInput = compiler.project(
                    compiler.countRows(rightInput), OperatorCompiler.passThrough(rightInput.columns()));
        }
        JoinOperator joined = new JoinOperator(
                join.kind() == JoinKind.FULL ? JoinKind.LEFT : join.kind(),
                compiler.getExpiry().retainRows(leftInput),
                compiler.getExpiry().retainRows(rightInput),
                keys,
                condition,
                asOf);
        return join.kind() == JoinKind.FULL ? addUnmatchedRightRows(joined) : joined;
    }

    /** {@code condition} as a comparison of an expression over {@code left} with one over {@code right}, in that order. */
    static Optional<Expression.Comparison> findComparison(
            Expression condition, List<PlanColumn> left, List<PlanColumn> right) {
        if (!(condition instanceof Expression.Comparison comparison)) {
            return Optional.empty();
        }
        return Stream.of(
                        comparison,
                        new Expression.Comparison(
                                comparison.operator().flip(),
                                /* left= */ comparison.right(),
                                /* right= */ comparison.left()))
                .filter(each -> readsOnly(each.left(), left) && readsOnly(each.right(), right))
                .findFirst();
    }

    static boolean isEquality(ComparisonOperator operator) {
        return operator == ComparisonOperator.EQUAL || operator == ComparisonOperator.NOT_DISTINCT;
    }

    private static boolean readsOnly(Expression expression, List<PlanColumn> columns) {
        Set<PlanColumn> read = PlanColumn.findIn(expression);
        return !read.isEmpty() && columns.containsAll(read);
    }

    private JoinOperator.AsOfCondition compileAsOf(PlanNode.Join join, List<Expression> residual) {
        if (join.kind() != JoinKind.INNER && join.kind() != JoinKind.LEFT) {
            throw new UnsupportedPlanException("an ASOF " + join.kind() + " JOIN");
        }
        return Optional.of(residual)
                .filter(conjuncts -> conjuncts.size() == 1)
                .flatMap(conjuncts -> findComparison(
                        conjuncts.get(0), join.left().getColumns(), join.right().getColumns()))
                .filter(comparison -> comparison.operator().isOrdering())
                .flatMap(this::addOperands)
                .map(comparison -> new JoinOperator.AsOfCondition(
                        (PlanColumn) comparison.left(), comparison.operator(), (PlanColumn) comparison.right()))
                .orElseThrow(() -> new UnsupportedPlanException(
                        "an ASOF JOIN with conditions other than equalities and one inequality"));
    }

    /** {@code comparison} over columns of one type. Empty if a cast to a common type might change its result. */
    private Optional<Expression.Comparison> addOperands(Expression.Comparison comparison) {
        ColumnFactory factory = compiler.getFactory();
        SqlType leftType = factory.describe(comparison.left());
        SqlType rightType = factory.describe(comparison.right());
        if (leftType.equals(rightType)) {
            boolean isNested = !leftType.members().isEmpty();
            return isNested && comparison.operator() != ComparisonOperator.NOT_DISTINCT
                    ? Optional.empty()
                    : Optional.of(new Expression.Comparison(
                            comparison.operator(), left.add(comparison.left()), right.add(comparison.right())));
        }
        if (!(leftType.isNumeric() && rightType.isNumeric()) && !(leftType.isTime() && rightType.isTime())) {
            return Optional.empty();
        }
        SqlType type =
                factory.describe(GeneratedExpression.of("coalesce(%s, %s)", comparison.left(), comparison.right()));
        return type.getScale() < Math.max(leftType.getScale(), rightType.getScale()) && type.isExactNumeric()
                ? Optional.empty()
                : Optional.of(new Expression.Comparison(
                        comparison.operator(),
                        left.add(GeneratedExpression.cast(comparison.left(), type)),
                        right.add(GeneratedExpression.cast(comparison.right(), type))));
    }

    private DeltaOperator addUnmatchedRightRows(JoinOperator leftJoin) {
        List<JoinOperator.JoinKey> keys = leftJoin.keys().stream()
                .map(key ->
                        new JoinOperator.JoinKey(/* left= */ key.right(), /* right= */ key.left(), key.matchesNulls()))
                .toList();
        JoinOperator unmatched = new JoinOperator(
                JoinKind.ANTI,
                /* left= */ leftJoin.right(),
                /* right= */ leftJoin.left(),
                keys,
                leftJoin.residual(),
                Optional.empty());
        return new DeltaOperator.UnionOperator(List.of(leftJoin, compiler.padWithNulls(unmatched, leftJoin.columns())));
    }
}
