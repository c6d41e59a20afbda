package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Moves the calls of one kind out of expressions, and replaces each with a column. Equal calls share one column. */
final class CallExtractor {
    private final QueryPlanner planner;
    private final Predicate<Expression> isExtracted;
    private final Map<Expression, Assignment> calls = new LinkedHashMap<>();

    CallExtractor(QueryPlanner planner, Predicate<Expression> isExtracted) {
        this.planner = planner;
        this.isExtracted = isExtracted;
    }

    Expression extractFrom(Expression expression) {
        return expression.replace(this::extract);
    }

    /** The column of {@code expression}, if that is a call of this kind. */
    Optional<PlanColumn> extract(Expression expression) {
        return isExtracted.test(expression)
                ? Optional.of(calls.computeIfAbsent(expression, call -> planner.assign("", call))
                        .column())
                : Optional.empty();
    }

    List<Assignment> getCalls() {
        return List.copyOf(calls.values());
    }
}
