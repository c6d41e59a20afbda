package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.demand.RowFact.Link;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.pcollections.ConsPStack;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PStack;

/** Derives the constraints that follow from facts, case by case. Not thread-safe; use one for each query. */
final class ConstraintSolver {
    /** Above this count, cases are merged into their common constraints. */
    private static final int MAX_CASE_COUNT = 16;

    /** An unsatisfiable cycle of links, such as a &lt; b &lt; a, would tighten without end. */
    private static final int MAX_TIGHTENING_COUNT = 12;

    private static final int MAX_STEP_COUNT = 300_000;

    /** One alternative that satisfies the facts: its constraints, and the links that it assumes. */
    private record Case(PMap<RowVariable, ValueConstraint> constraints, PMap<RowVariable, PStack<Link>> links) {}

    private int stepCount;

    /** Cases of which one holds for each row that satisfies {@code facts} and one of {@code given}. */
    List<Map<RowVariable, ValueConstraint>> solve(List<Map<RowVariable, ValueConstraint>> given, RowFact facts) {
        List<Case> cases = limitCaseCount(given).stream()
                .map(constraints -> new Case(HashTreePMap.from(constraints), HashTreePMap.empty()))
                .toList();
        return assume(cases, facts).stream()
                .<Map<RowVariable, ValueConstraint>>map(Case::constraints)
                .distinct()
                .toList();
    }

    private static List<Map<RowVariable, ValueConstraint>> limitCaseCount(
            List<Map<RowVariable, ValueConstraint>> cases) {
        List<Map<RowVariable, ValueConstraint>> distinct =
                cases.stream().distinct().toList();
        return distinct.size() > MAX_CASE_COUNT ? List.of(merge(distinct)) : distinct;
    }

    private List<Case> assume(List<Case> given, RowFact facts) {
        Set<RowFact> conjuncts = facts.getConjuncts();
        List<Case> cases = given.stream()
                .flatMap(each -> propagate(each, conjuncts).stream())
                .toList();
        for (RowFact conjunct : conjuncts) {
            if (conjunct instanceof RowFact.Any disjunction) {
                cases = split(cases, disjunction);
            }
        }
        return cases;
    }

    private List<Case> split(List<Case> cases, RowFact.Any disjunction) {
        List<List<Case>> options = cases.stream()
                .map(each -> disjunction.facts().stream()
                        .flatMap(option -> assume(List.of(each), option).stream())
                        .toList())
                .toList();
        if (options.stream().mapToInt(List::size).sum() <= MAX_CASE_COUNT) {
            return options.stream().flatMap(List::stream).toList();
        }
        return IntStream.range(0, cases.size())
                .filter(i -> !options.get(i).isEmpty())
                .mapToObj(i -> new Case(
                        merge(options.get(i).stream().map(Case::constraints).toList()),
                        cases.get(i).links()))
                .toList();
    }

    private static PMap<RowVariable, ValueConstraint> merge(List<? extends Map<RowVariable, ValueConstraint>> cases) {
        Map<RowVariable, ValueConstraint> common = new HashMap<>();
        for (RowVariable variable : cases.get(0).keySet()) {
            if (cases.stream().allMatch(each -> each.containsKey(variable))) {
                ValueConstraint.unionOf(
                                cases.stream().map(each -> each.get(variable)).toList())
                        .ifPresent(constraint -> common.put(variable, constraint));
            }
        }
        return HashTreePMap.from(common);
    }

    /** Adds the facts that are not disjunctions and follows the links; empty if they contradict the case. */
    private Optional<Case> propagate(Case start, Set<RowFact> facts) {
        PMap<RowVariable, ValueConstraint> constraints = start.constraints();
        PMap<RowVariable, PStack<Link>> links = start.links();
        Deque<RowFact.Constrained> pending = new ArrayDeque<>();
        for (RowFact fact : facts) {
            countSteps(1);
            if (fact instanceof RowFact.Constrained within) {
                pending.add(within);
            } else if (fact instanceof Link link) {
                for (Link directedLink : List.of(link, link.reverse())) {
                    links = links.plus(
                            directedLink.from(),
                            links.getOrDefault(directedLink.from(), ConsPStack.empty())
                                    .plus(directedLink));
                    Optional.ofNullable(constraints.get(directedLink.from()))
                            .ifPresent(constraint -> pending.add(followLink(directedLink, constraint)));
                }
            }
        }
        Map<RowVariable, Integer> tightenings = new HashMap<>();
        while (!pending.isEmpty()) {
            RowFact.Constrained next = pending.remove();
            ValueConstraint known = constraints.get(next.variable());
            countSteps(1 + (next.constraint().getRangeCount() + (known == null ? 0 : known.getRangeCount())) / 8);
            Optional<ValueConstraint> intersection =
                    known == null ? Optional.of(next.constraint()) : known.intersect(next.constraint());
            if (intersection.isEmpty()) {
                return Optional.empty();
            }
            if (!intersection.get().equals(known)
                    && tightenings.merge(next.variable(), 1, Integer::sum) <= MAX_TIGHTENING_COUNT) {
                constraints = constraints.plus(next.variable(), intersection.get());
                links.getOrDefault(next.variable(), ConsPStack.empty())
                        .forEach(directedLink -> pending.add(followLink(directedLink, intersection.get())));
            }
        }
        return Optional.of(new Case(constraints, links));
    }

    private static RowFact.Constrained followLink(Link link, ValueConstraint from) {
        return new RowFact.Constrained(link.to(), from.shiftBy(link.bounds()));
    }

    private void countSteps(int cost) {
        stepCount += cost;
        if (stepCount > MAX_STEP_COUNT) {
            throw UnsupportedPlanException.ofExceededLimit();
        }
    }
}
