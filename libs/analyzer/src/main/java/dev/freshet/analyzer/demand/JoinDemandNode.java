package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.syntax.JoinKind;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A join.
 *
 * @param closerMatches for an ASOF join, how a right row that could replace the match relates to the match
 */
record JoinDemandNode(Input left, Input right, JoinKind kind, RowFact condition, Optional<RowFact.Link> closerMatches)
        implements DemandNode {

    /**
     * One input of the join.
     *
     * @param firstId the id of its first variable
     * @param endId the id after its last variable
     * @param nullExtension holds when a row of the other input has no match
     */
    record Input(DemandNode node, int firstId, int endId, RowFact nullExtension) {
        boolean owns(RowVariable variable) {
            return variable.id() >= firstId && variable.id() < endId;
        }
    }

    @Override
    public RowFact facts() {
        return switch (kind) {
            case INNER, SEMI -> getMatchedFacts();
            case LEFT -> getOuterJoinFacts(left, right);
            case RIGHT -> getOuterJoinFacts(right, left);
            case FULL -> RowFact.anyOf(getOuterJoinFacts(left, right), getUnmatchedFacts(right, left));
            case ANTI -> left.node().facts();
        };
    }

    @Override
    public Stream<ScanPredicate> propagateDemand(RowDemand demand) {
        RowDemand pairs = (kind == JoinKind.ANTI
                        ? demand.restrictTo(RowFact.anyOf())
                        : demand.restrictTo(getMatchedFacts()))
                .solve();
        RowDemand fromLeft = pairs;
        RowDemand fromRight = closerMatches
                .map(link -> pairs.expandThrough(isDeterminedBy(left), link.from(), link.bounds(), link.to())
                        .restrictTo(getMatchedFacts()))
                .orElse(pairs);
        // Omitting a row's match would produce a spurious unmatched row, so all its matches are required, demanded or
        // not.
        if (kind == JoinKind.LEFT || kind == JoinKind.FULL || kind == JoinKind.ANTI) {
            RowDemand unmatchedRows =
                    demand.restrictTo(getUnmatchedFacts(left, right)).solve();
            fromLeft = fromLeft.union(unmatchedRows);
            fromRight = fromRight.union(
                    unmatchedRows.projectOnto(isDeterminedBy(left)).restrictTo(getMatchedFacts()));
        }
        if (kind == JoinKind.RIGHT || kind == JoinKind.FULL) {
            RowDemand unmatchedRows =
                    demand.restrictTo(getUnmatchedFacts(right, left)).solve();
            fromRight = fromRight.union(unmatchedRows);
            fromLeft = fromLeft.union(
                    unmatchedRows.projectOnto(isDeterminedBy(right)).restrictTo(getMatchedFacts()));
        }
        return Stream.concat(propagateToInput(left, fromLeft), propagateToInput(right, fromRight));
    }

    private Stream<ScanPredicate> propagateToInput(Input side, RowDemand demand) {
        String construct = closerMatches.isPresent()
                ? "an ASOF join, whose match may be any distance away"
                : "a join that does not limit its time on both sides";
        return side.node()
                .propagateDemand(demand.recordExpressionCause(variable -> left.owns(variable) || right.owns(variable))
                        .projectOnto(variable -> variable.id() < side.endId())
                        .recordCause(construct, side::owns));
    }

    /** The variables whose values one row of {@code side} determines. */
    private Predicate<RowVariable> isDeterminedBy(Input side) {
        return variable -> variable.id() < left.firstId() || side.owns(variable);
    }

    private RowFact getMatchedFacts() {
        return RowFact.allOf(condition, left.node().facts(), right.node().facts());
    }

    private RowFact getOuterJoinFacts(Input preserved, Input other) {
        return RowFact.allOf(
                preserved.node().facts(),
                RowFact.anyOf(RowFact.allOf(condition, other.node().facts()), other.nullExtension()));
    }

    private static RowFact getUnmatchedFacts(Input preserved, Input other) {
        return RowFact.allOf(preserved.node().facts(), other.nullExtension());
    }
}
