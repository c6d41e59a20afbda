package dev.freshet.analyzer.demand;

import dev.freshet.model.bounds.Bounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;

/**
 * The rows that must be correct: those that satisfy {@code pending} and one of {@code cases}.
 *
 * @param unboundedCause the first construct, from the root down, that left the time of the rows unbounded
 */
record RowDemand(
        ConstraintSolver solver,
        List<Map<RowVariable, ValueConstraint>> cases,
        RowFact pending,
        Optional<String> unboundedCause) {
    static RowDemand ofAllRows() {
        return new RowDemand(new ConstraintSolver(), List.of(Map.of()), RowFact.alwaysTrue(), Optional.empty());
    }

    /** Only the rows that also satisfy {@code facts}. */
    RowDemand restrictTo(RowFact... facts) {
        return new RowDemand(solver, cases, RowFact.allOf(pending, RowFact.allOf(facts)), unboundedCause);
    }

    /** The same rows, with the consequences of the pending facts added to the cases. */
    RowDemand solve() {
        return pending.equals(RowFact.alwaysTrue()) ? this : withCases(solver.solve(cases, pending));
    }

    /** All rows that equal a demanded row in the variables that {@code isRetained} accepts. */
    RowDemand projectOnto(Predicate<RowVariable> isRetained) {
        return withCases(solve().cases.stream()
                .map(constraints -> retainVariables(constraints, isRetained))
                .distinct()
                .toList());
    }

    /**
     * As {@link #projectOnto}, for the rows whose {@code to} lies within {@code bounds} of a demanded row's {@code
     * from}, or is NULL: a NULL can sort anywhere, and makes IN unknown.
     */
    RowDemand expandThrough(Predicate<RowVariable> isRetained, RowVariable from, Bounds bounds, RowVariable to) {
        List<Map<RowVariable, ValueConstraint>> expanded = new ArrayList<>();
        for (Map<RowVariable, ValueConstraint> constraints : solve().cases) {
            ValueConstraint origin = constraints.getOrDefault(from, ValueConstraint.NULL);
            Map<RowVariable, ValueConstraint> others = retainVariables(constraints, isRetained);
            if (origin.isNull() || others.containsKey(to)) {
                expanded.add(others);
            } else {
                expanded.add(HashTreePMap.from(others).plus(to, origin.shiftBy(bounds)));
                expanded.add(HashTreePMap.from(others).plus(to, ValueConstraint.NULL));
            }
        }
        return withCases(expanded);
    }

    RowDemand union(RowDemand other) {
        return new RowDemand(
                solver,
                Stream.concat(solve().cases.stream(), other.solve().cases.stream())
                        .toList(),
                RowFact.alwaysTrue(),
                unboundedCause.or(() -> other.unboundedCause));
    }

    /**
     * Records {@code construct} as the cause, unless one is recorded or every case bounds a variable that {@code
     * isCandidate} accepts.
     */
    RowDemand recordCause(String construct, Predicate<RowVariable> isCandidate) {
        RowDemand solved = solve();
        boolean isBounded = solved.cases.stream()
                .allMatch(constraints -> streamBoundedVariables(constraints).anyMatch(isCandidate));
        return isBounded || unboundedCause.isPresent()
                ? solved
                : new RowDemand(solver, solved.cases, RowFact.alwaysTrue(), Optional.of(construct));
    }

    /** Records an unmodelled expression as the cause, if a case bounds that expression and none of {@code columns}. */
    RowDemand recordExpressionCause(Predicate<RowVariable> columns) {
        RowDemand solved = solve();
        return solved.cases.stream()
                .flatMap(RowDemand::streamBoundedVariables)
                .filter(variable -> !variable.origin().isEmpty())
                .max(Comparator.comparingInt(RowVariable::id))
                .map(variable -> solved.recordCause(variable.origin(), columns))
                .orElse(solved);
    }

    private static Stream<RowVariable> streamBoundedVariables(Map<RowVariable, ValueConstraint> constraints) {
        return constraints.entrySet().stream()
                .filter(entry -> entry.getValue().bounds().toShift().isLimited())
                .map(Map.Entry::getKey);
    }

    private static Map<RowVariable, ValueConstraint> retainVariables(
            Map<RowVariable, ValueConstraint> constraints, Predicate<RowVariable> isRetained) {
        return constraints.entrySet().stream()
                .filter(entry -> isRetained.test(entry.getKey()))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private RowDemand withCases(List<Map<RowVariable, ValueConstraint>> newCases) {
        return new RowDemand(solver, newCases, RowFact.alwaysTrue(), unboundedCause);
    }
}
