package dev.freshet.analyzer.demand;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An operator of a query, with its rules for facts and demand. */
interface DemandNode {
    /** What holds for each of its rows and for the rows that they derive from, whatever the tables contain. */
    RowFact facts();

    /** The table rows that are required for the demanded rows to be correct. */
    Stream<ScanPredicate> propagateDemand(RowDemand demand);

    /** A table. */
    record Scan(String table, Map<String, RowVariable> columns, RowFact facts) implements DemandNode {
        @Override
        public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
            RowDemand solved = demand.restrictTo(facts).recordExpressionCause(columns::containsValue);
            return solved.cases().stream().map(constraints -> {
                Map<String, ValueConstraint> byName = new HashMap<>();
                columns.forEach((name, variable) -> Optional.ofNullable(constraints.get(variable))
                        .ifPresent(constraint -> byName.put(name, constraint)));
                return new ScanPredicate(table, byName, solved.unboundedCause());
            });
        }
    }

    /** An unmodelled construct, which may read any row of {@code tables}. */
    record Opaque(Set<String> tables, String construct) implements DemandNode {
        @Override
        public RowFact facts() {
            return RowFact.alwaysTrue();
        }

        @Override
        public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
            return tables.stream().map(table -> ScanPredicate.ofAllRows(table, construct));
        }
    }

    /** The input's rows that meet a condition, which may also define new variables. */
    record Filter(DemandNode input, RowFact condition) implements DemandNode {
        @Override
        public RowFact facts() {
            return RowFact.allOf(condition, input.facts());
        }

        @Override
        public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
            return input.propagateDemand(demand.restrictTo(condition));
        }
    }

    /**
     * Rows that each depend on all input rows with the same keys: GROUP BY, DISTINCT ON and, with no key, LIMIT.
     *
     * @param firstId the id of the first variable of its input
     * @param facts those of the input, unless an output row can exist without an input row
     */
    record Grouping(DemandNode input, int firstId, Set<RowVariable> keys, RowFact facts, String construct)
            implements DemandNode {
        @Override
        public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
            return input.propagateDemand(demand.restrictTo(facts)
                    .recordExpressionCause(variable -> variable.id() < firstId || keys.contains(variable))
                    .projectOnto(variable -> variable.id() < firstId || keys.contains(variable))
                    .restrictTo(input.facts())
                    .recordCause(construct, variable -> variable.id() >= firstId));
        }
    }

    /** The input's rows, each with values that depend on other rows, of the input or of a subquery. */
    record RowDependencies(DemandNode input, List<WindowDependency> windows, List<Subquery> subqueries)
            implements DemandNode {
        @Override
        public RowFact facts() {
            return input.facts();
        }

        @Override
        public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
            if (windows.isEmpty() && subqueries.isEmpty()) {
                return input.propagateDemand(demand);
            }
            RowDemand rows = demand.restrictTo(facts()).solve();
            RowDemand read = windows.stream()
                    .map(window -> window.expandToFrames(rows, facts()))
                    .reduce(rows, RowDemand::union);
            return Stream.concat(
                    input.propagateDemand(read),
                    subqueries.stream().flatMap(subquery -> subquery.propagateDemand(rows)));
        }
    }

    /**
     * A query in an expression.
     *
     * @param firstId the id of its first variable
     * @param match for IN and ANY, how its column must relate to the compared value to affect the result
     */
    record Subquery(DemandNode query, int firstId, Optional<RowFact.Link> match) {
        Stream<ScanPredicate> propagateDemand(RowDemand rows) {
            Predicate<RowVariable> outer = variable -> variable.id() < firstId;
            return query.propagateDemand(match.map(
                            link -> rows.expandThrough(outer, link.from(), link.bounds(), link.to()))
                    .orElseGet(() -> rows.projectOnto(outer))
                    .restrictTo(query.facts())
                    .recordCause("a subquery that is not tied to the row's time on both sides", outer.negate()));
        }
    }

    /** UNION, EXCEPT or INTERSECT: a row depends only on the rows of each branch that equal it. */
    record SetOperation(List<DemandNode> branches, boolean isUnion) implements DemandNode {
        @Override
        public RowFact facts() {
            return isUnion
                    ? new RowFact.Any(branches.stream().map(DemandNode::facts).toList())
                    : branches.get(0).facts();
        }

        @Override
        public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
            return branches.stream().flatMap(branch -> branch.propagateDemand(demand));
        }
    }
}
