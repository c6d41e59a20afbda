package dev.freshet.analyzer.demand;

import dev.freshet.model.bounds.Bounds;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A predicate that is known to hold for a row. */
sealed interface RowFact {
    /** The fact that holds for every row. */
    static RowFact alwaysTrue() {
        return allOf();
    }

    static RowFact allOf(RowFact... facts) {
        return new All(List.of(facts));
    }

    static RowFact anyOf(RowFact... facts) {
        return new Any(List.of(facts));
    }

    static RowFact notNull(RowVariable variable) {
        return new Constrained(variable, ValueConstraint.NOT_NULL);
    }

    static RowFact isNull(RowVariable variable) {
        return new Constrained(variable, ValueConstraint.NULL);
    }

    static RowFact equal(RowVariable first, RowVariable second) {
        return new Link(first, second, Bounds.same());
    }

    /** The operands of nested conjunctions. */
    default Set<RowFact> getConjuncts() {
        Set<RowFact> conjuncts = new LinkedHashSet<>();
        collectConjuncts(this, conjuncts);
        return conjuncts;
    }

    private static void collectConjuncts(RowFact fact, Set<RowFact> conjuncts) {
        if (fact instanceof All all) {
            all.facts().forEach(each -> collectConjuncts(each, conjuncts));
        } else {
            conjuncts.add(fact);
        }
    }

    record All(List<RowFact> facts) implements RowFact {}

    record Any(List<RowFact> facts) implements RowFact {}

    record Constrained(RowVariable variable, ValueConstraint constraint) implements RowFact {}

    /** Both are NULL, or neither is and {@code to} lies within the bounds of {@code from}. */
    record Link(RowVariable from, RowVariable to, Bounds bounds) implements RowFact {
        Link reverse() {
            return new Link(to, from, bounds.invert());
        }
    }
}
