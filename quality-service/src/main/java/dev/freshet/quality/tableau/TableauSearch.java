package dev.freshet.quality.tableau;

import dev.freshet.checks.ViolationCount;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Lazy greedy partial set cover over patterns. Each round selects the admissible pattern with the highest gain, as
 * plain greedy does.
 *
 * <p>A pattern never gains more than its generalizations, and loses ties to them. So the best candidate on the frontier
 * is the best of all patterns if it is admissible, and is otherwise replaced by its children. A child adds a constant
 * only after its parent's last, so each pattern is generated once.
 */
public final class TableauSearch {
    private static final int MAX_CANDIDATE_COUNT = 2_000_000;

    private final CellTable cells;
    private final Optional<OrderedAttribute> ordering;
    private final int orderedIndex;
    private final CellScores scores;
    private final CellSplitter splitter;
    private final PriorityQueue<PatternCandidate> frontier = new PriorityQueue<>();
    private final List<PatternCover.SelectedPattern> selected = new ArrayList<>();
    private final BitSet covered = new BitSet();
    private int candidateCount;

    private TableauSearch(CellTable cells, Optional<OrderedAttribute> ordering, TableauGoal goal) {
        this.cells = cells;
        this.ordering = ordering;
        this.orderedIndex = ordering.map(OrderedAttribute::index).orElse(-1);
        this.scores = new CellScores(cells, goal);
        this.splitter = new CellSplitter(cells, scores);
    }

    /** Throws {@code limit_exceeded} if the search exceeds its memory limits. */
    public static PatternCover findCover(CellTable cells, Optional<OrderedAttribute> ordering, TableauGoal goal) {
        return new TableauSearch(cells, ordering, goal).runSearch(goal.maxPatternCount());
    }

    static FreshetException createLimitError() {
        return new FreshetException(
                ErrorCode.LIMIT_EXCEEDED,
                "The tableau has too many candidate patterns. Name fewer or coarser attributes in `by`, or ask for"
                        + " less cover or fewer patterns.");
    }

    private PatternCover runSearch(int maxPatternCount) {
        IntBuffer unsorted = IntBuffer.wrap(IntStream.range(0, cells.size()).toArray());
        IntBuffer all = ordering.isPresent() ? splitter.sortByAttribute(unsorted, orderedIndex) : unsorted;
        int[] wildcards = new int[cells.getAttributeCount()];
        Arrays.fill(wildcards, PatternCandidate.WILDCARD);
        rescoreAndEnqueue(wildcards, () -> all);
        while (!scores.isGoalReached() && !frontier.isEmpty() && selected.size() < maxPatternCount) {
            PatternCandidate best = frontier.remove();
            boolean isCurrent = best.round == selected.size();
            if (isCurrent && best.isAdmissible) {
                selectCandidate(best);
            }
            if (best.hasRange()) {
                enqueueBestRange(best);
            } else if (!isCurrent) {
                rescoreAndEnqueue(best.highs, best.cells);
            } else if (!best.isAdmissible) {
                expandCandidate(best);
            }
        }
        ViolationCount count =
                covered.stream().mapToObj(cells::getCount).reduce(ViolationCount.ZERO, ViolationCount::plus);
        return new PatternCover(List.copyOf(selected), count, scores.isGoalReached());
    }

    private void rescoreAndEnqueue(int[] highs, Supplier<IntBuffer> source) {
        IntBuffer slice = source.get();
        long gain = 0;
        long margin = 0;
        for (int i = 0; i < slice.limit(); i++) {
            gain += scores.getGain(slice.get(i));
            margin += scores.getMargin(slice.get(i));
        }
        if (gain > 0) {
            frontier.add(
                    new PatternCandidate(highs, PatternCandidate.WILDCARD, gain, selected.size(), margin >= 0, source));
        }
    }

    /** All ranges within a pattern are represented by one candidate: the currently best range. */
    private void enqueueBestRange(PatternCandidate parent) {
        new RangeOptimizer(cells, scores, orderedIndex, parent.cells.get())
                .findBestRange(ordering.orElseThrow())
                .ifPresent(best -> frontier.add(new PatternCandidate(
                        parent.withCode(orderedIndex, best.high()),
                        best.low(),
                        best.gain(),
                        selected.size(),
                        true,
                        parent.cells)));
    }

    private void expandCandidate(PatternCandidate parent) {
        IntBuffer slice = parent.cells.get();
        for (int next = cells.getAttributeCount() - 1;
                next >= 0 && parent.highs[next] == PatternCandidate.WILDCARD;
                next--) {
            int attribute = next;
            if (attribute != orderedIndex) {
                splitter.splitByAttribute(slice, attribute, (code, gain, admissible, source) -> {
                    if (++candidateCount > MAX_CANDIDATE_COUNT) {
                        throw createLimitError();
                    }
                    frontier.add(new PatternCandidate(
                            parent.withCode(attribute, code),
                            PatternCandidate.WILDCARD,
                            gain,
                            selected.size(),
                            admissible,
                            source));
                });
            }
        }
        if (ordering.isPresent()) {
            enqueueBestRange(parent);
        }
    }

    private void selectCandidate(PatternCandidate candidate) {
        IntBuffer slice = candidate.cells.get();
        ViolationCount count = ViolationCount.ZERO;
        for (int i = 0; i < slice.limit(); i++) {
            int cell = slice.get(i);
            if (!candidate.hasRange()
                    || (cells.getCode(orderedIndex, cell) >= candidate.low
                            && cells.getCode(orderedIndex, cell) <= candidate.highs[orderedIndex])) {
                scores.markCovered(cell);
                covered.set(cell);
                count = count.plus(cells.getCount(cell));
            }
        }
        Map<Integer, PatternCover.CodeRange> spans = new TreeMap<>();
        for (int attribute = 0; attribute < cells.getAttributeCount(); attribute++) {
            int high = candidate.highs[attribute];
            if (high != PatternCandidate.WILDCARD) {
                spans.put(
                        attribute, new PatternCover.CodeRange(attribute == orderedIndex ? candidate.low : high, high));
            }
        }
        selected.add(new PatternCover.SelectedPattern(spans, count));
    }
}
