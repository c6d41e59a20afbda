package dev.freshet.quality.tableau;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableauSearchTest {
    private static final int ANY = -1;

    private record Row(List<Integer> values, ViolationCount count) {}

    /** A value for each attribute, and the lower bound of the ordered attribute. */
    private record Pattern(List<Integer> highs, int ordered, int low) {
        boolean matches(Row row) {
            return IntStream.range(0, highs.size())
                    .allMatch(i -> highs.get(i) == ANY
                            || (row.values.get(i) <= highs.get(i) && row.values.get(i) >= getLow(i)));
        }

        int getLow(int attribute) {
            return attribute == ordered ? low : highs.get(attribute);
        }

        Map<Integer, PatternCover.CodeRange> getCodeRanges() {
            return IntStream.range(0, highs.size())
                    .filter(i -> highs.get(i) != ANY)
                    .boxed()
                    .collect(Collectors.toMap(i -> i, i -> new PatternCover.CodeRange(getLow(i), highs.get(i))));
        }
    }

    @Test
    void matchesPlainGreedyOnRandomTables() {
        int patternsWithRanges = 0;
        for (int seed = 0; seed < 2_000; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int[] sizes = random.ints(random.nextInt(1, 5), 1, 6).toArray();
            int ordered = seed % 2 == 0 ? ANY : random.nextInt(sizes.length);
            List<Row> rows = new ArrayList<>();
            CellTable cells = new CellTable(sizes.length, 40);
            Set<List<Integer>> usedValues = new HashSet<>();
            for (int i = random.nextInt(40); i > 0; i--) {
                int[] values = Arrays.stream(sizes).map(random::nextInt).toArray();
                int units = random.nextInt(1, 5);
                if (usedValues.add(Arrays.stream(values).boxed().toList())) {
                    rows.add(new Row(
                            Arrays.stream(values).boxed().toList(),
                            new ViolationCount(units, random.nextBoolean() ? 0 : random.nextInt(units + 1))));
                    cells.add(values, rows.get(rows.size() - 1).count);
                }
            }
            TableauGoal goal = new TableauGoal(
                    random.nextBoolean() ? Tableau.Kind.HOLD : Tableau.Kind.FAIL,
                    random.nextInt(11) / 10.0,
                    random.nextBoolean() ? TableauGoal.Measure.UNITS : TableauGoal.Measure.VIOLATIONS,
                    random.nextInt(1, 5) / 4.0,
                    1_000);
            PatternCover actual = TableauSearch.findCover(
                    cells,
                    ordered == ANY ? Optional.empty() : Optional.of(new OrderedAttribute(ordered, sizes[ordered])),
                    goal);
            assertThat(actual)
                    .as("seed %d", seed)
                    .isEqualTo(runPlainGreedy(rows, listAllPatterns(sizes, ordered), goal));
            patternsWithRanges += (int) actual.patterns().stream()
                    .filter(choice -> choice.codeRanges().values().stream().anyMatch(span -> span.low() < span.high()))
                    .count();
        }
        assertThat(patternsWithRanges).isGreaterThan(50);
    }

    @Test
    void excludesNullFromRanges() {
        CellTable cells = new CellTable(1, 4);
        IntStream.range(0, 4).forEach(code -> cells.add(new int[] {code}, new ViolationCount(1, code == 0 ? 0 : 1)));
        PatternCover cover = TableauSearch.findCover(
                cells,
                Optional.of(new OrderedAttribute(0, 3)),
                new TableauGoal(Tableau.Kind.FAIL, 0, TableauGoal.Measure.VIOLATIONS, 1, 9));
        assertThat(cover.patterns())
                .extracting(choice -> choice.codeRanges().get(0))
                .containsExactly(new PatternCover.CodeRange(1, 2), new PatternCover.CodeRange(3, 3));
    }

    @Test
    void rejectsTooManyCandidates() {
        int size = 300_000;
        CellTable cells = new CellTable(8, size);
        for (int cell = 0; cell < size; cell++) {
            int[] values = new int[8];
            Arrays.fill(values, cell);
            cells.add(values, new ViolationCount(1, cell == 0 ? 0 : 1));
        }
        TableauGoal goal = new TableauGoal(Tableau.Kind.FAIL, 0, TableauGoal.Measure.VIOLATIONS, 1, 9);
        assertThatThrownBy(() -> TableauSearch.findCover(cells, Optional.empty(), goal))
                .hasMessageContaining("too many candidate");
    }

    private static PatternCover runPlainGreedy(List<Row> rows, List<Pattern> patterns, TableauGoal goal) {
        ToLongFunction<Row> getGain =
                row -> goal.measure() == TableauGoal.Measure.UNITS ? row.count.units() : row.count.violations();
        List<Pattern> admissible = patterns.stream()
                .filter(pattern -> sumCounts(rows.stream().filter(pattern::matches))
                        .getConfidence()
                        .filter(c -> goal.kind() == Tableau.Kind.HOLD ? c >= goal.confidence() : c <= goal.confidence())
                        .isPresent())
                .toList();
        List<Row> uncovered = new ArrayList<>(rows);
        List<PatternCover.SelectedPattern> choices = new ArrayList<>();
        double allowedRemainder = (1 - goal.coverage())
                * (double) rows.stream().mapToLong(getGain).sum();
        ToLongFunction<Pattern> gain = pattern ->
                uncovered.stream().filter(pattern::matches).mapToLong(getGain).sum();
        while ((double) uncovered.stream().mapToLong(getGain).sum() > allowedRemainder) {
            Optional<Pattern> best = admissible.stream()
                    .filter(pattern -> gain.applyAsLong(pattern) > 0)
                    .min(Comparator.comparingLong(gain)
                            .reversed()
                            .thenComparing(pattern -> pattern.getCodeRanges().size())
                            .thenComparing(
                                    pattern -> pattern.highs.stream()
                                            .mapToInt(code -> code)
                                            .toArray(),
                                    Arrays::compare)
                            .thenComparing(pattern -> -pattern.low));
            if (best.isEmpty()) {
                break;
            }
            choices.add(new PatternCover.SelectedPattern(
                    best.get().getCodeRanges(), sumCounts(rows.stream().filter(best.get()::matches))));
            uncovered.removeIf(best.get()::matches);
        }
        return new PatternCover(
                choices,
                sumCounts(rows.stream().filter(row -> !uncovered.contains(row))),
                (double) uncovered.stream().mapToLong(getGain).sum() <= allowedRemainder);
    }

    private static List<Pattern> listAllPatterns(int[] sizes, int ordered) {
        List<Pattern> patterns = new ArrayList<>();
        for (int number = Arrays.stream(sizes).reduce(1, (product, size) -> product * (size + 1)) - 1;
                number >= 0;
                number--) {
            int[] highs = new int[sizes.length];
            for (int i = 0, rest = number; i < sizes.length; rest /= sizes[i++] + 1) {
                highs[i] = rest % (sizes[i] + 1) - 1;
            }
            for (int low = 0; low <= (ordered == ANY ? 0 : Math.max(0, highs[ordered])); low++) {
                patterns.add(new Pattern(Arrays.stream(highs).boxed().toList(), ordered, low));
            }
        }
        return patterns;
    }

    private static ViolationCount sumCounts(Stream<Row> rows) {
        return rows.map(Row::count).reduce(ViolationCount.ZERO, ViolationCount::plus);
    }
}
