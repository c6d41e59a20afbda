package dev.freshet.definitions.testing;

import dev.freshet.model.schema.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Pairs expected rows with actual ones. An expected row that omits columns can match several actual rows, so this is a maximum
 * bipartite matching, found by augmenting paths.
 */
final class RowMatcher {
    private static final double RELATIVE_TOLERANCE = 1e-9;

    /** The engine's FLOAT has about seven digits. */
    private static final double FLOAT_TOLERANCE = 1e-6;

    private final List<Map<Column, Optional<String>>> expected;
    private final List<Map<Column, Optional<String>>> actual;
    private final Map<Integer, Integer> expectedByActual = new HashMap<>();

    RowMatcher(List<Map<Column, Optional<String>>> expected, List<Map<Column, Optional<String>>> actual) {
        this.expected = expected;
        this.actual = actual;
        for (int i = 0; i < expected.size(); i++) {
            augment(i, new HashSet<>());
        }
    }

    List<Map<Column, Optional<String>>> getMissingRows() {
        Set<Integer> matched = Set.copyOf(expectedByActual.values());
        return IntStream.range(0, expected.size())
                .filter(i -> !matched.contains(i))
                .mapToObj(expected::get)
                .toList();
    }

    List<Map<Column, Optional<String>>> getUnexpectedRows() {
        return IntStream.range(0, actual.size())
                .filter(i -> !expectedByActual.containsKey(i))
                .mapToObj(actual::get)
                .toList();
    }

    private boolean augment(int expectedIndex, Set<Integer> visited) {
        int[] candidates = IntStream.range(0, actual.size())
                .filter(i -> !visited.contains(i) && matches(expected.get(expectedIndex), actual.get(i)))
                .toArray();
        Arrays.stream(candidates).forEach(visited::add);
        OptionalInt chosen = Arrays.stream(candidates)
                .filter(i -> !expectedByActual.containsKey(i))
                .findFirst();
        for (int i = 0; chosen.isEmpty() && i < candidates.length; i++) {
            if (augment(Objects.requireNonNull(expectedByActual.get(candidates[i])), visited)) {
                chosen = OptionalInt.of(candidates[i]);
            }
        }
        chosen.ifPresent(actualIndex -> expectedByActual.put(actualIndex, expectedIndex));
        return chosen.isPresent();
    }

    private static boolean matches(Map<Column, Optional<String>> expectedRow, Map<Column, Optional<String>> actualRow) {
        return expectedRow.entrySet().stream().allMatch(cell -> {
            Optional<String> value = actualRow.getOrDefault(cell.getKey(), Optional.empty());
            return value.equals(cell.getValue())
                    || (value.isPresent()
                            && cell.getValue().isPresent()
                            && isClose(
                                    cell.getKey().type(),
                                    value.get(),
                                    cell.getValue().get()));
        });
    }

    private static boolean isClose(String type, String first, String second) {
        if (!(type.equals("DOUBLE") || type.equals("FLOAT")) || (first + second).matches(".*(inf|nan).*")) {
            return false;
        }
        double value = Double.parseDouble(first);
        return Math.abs(value - Double.parseDouble(second))
                <= (type.equals("FLOAT") ? FLOAT_TOLERANCE : RELATIVE_TOLERANCE) * Math.max(1, Math.abs(value));
    }
}
