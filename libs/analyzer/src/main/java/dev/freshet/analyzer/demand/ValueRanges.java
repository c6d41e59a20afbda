package dev.freshet.analyzer.demand;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** A set of numbers or strings, as sorted, disjoint ranges. */
public record ValueRanges(List<ValueRange> ranges) {
    /** The values between two cuts. */
    public record ValueRange(Cut from, Cut to) {}

    /** A position just below or just above a value; without a value, below or above all values. */
    public record Cut(Optional<Object> value, int side) implements Comparable<Cut> {
        static final Cut LOWEST = new Cut(Optional.empty(), -1);
        static final Cut HIGHEST = new Cut(Optional.empty(), 1);

        static Cut below(Object value) {
            return new Cut(Optional.of(value), -1);
        }

        static Cut above(Object value) {
            return new Cut(Optional.of(value), 1);
        }

        @Override
        public int compareTo(Cut other) {
            if (value.isEmpty() || other.value.isEmpty()) {
                return (value.isEmpty() ? side : 0) - (other.value.isEmpty() ? other.side : 0);
            }
            int order = value.get() instanceof BigDecimal number
                    ? number.compareTo((BigDecimal) other.value.get())
                    : Arrays.compareUnsigned(toBytes(value.get()), toBytes(other.value.get()));
            return order != 0 ? order : side - other.side;
        }

        /** The engine orders strings by their UTF-8 bytes, which is not the order of {@link String#compareTo}. */
        private static byte[] toBytes(Object text) {
            return ((String) text).getBytes(StandardCharsets.UTF_8);
        }
    }

    static final ValueRanges ALL = of(Cut.LOWEST, Cut.HIGHEST);

    private static final BinaryOperator<Cut> LOWER = BinaryOperator.minBy(Comparator.naturalOrder());
    private static final BinaryOperator<Cut> HIGHER = BinaryOperator.maxBy(Comparator.naturalOrder());

    static ValueRanges of(Cut from, Cut to) {
        return new ValueRanges(List.of(new ValueRange(from, to)));
    }

    /**
     * Whether a member lies in the closed range of two {@link BigDecimal}s or {@link String}s. An empty end is
     * unbounded.
     */
    public boolean overlaps(Optional<Object> min, Optional<Object> max) {
        return !intersect(of(new Cut(min, -1), new Cut(max, 1))).ranges.isEmpty();
    }

    static ValueRanges unionOf(Stream<ValueRanges> sets) {
        List<ValueRange> merged = new ArrayList<>();
        for (ValueRange range : sets.flatMap(set -> set.ranges.stream())
                .sorted(Comparator.comparing(ValueRange::from))
                .toList()) {
            int last = merged.size() - 1;
            if (last >= 0 && range.from().compareTo(merged.get(last).to()) <= 0) {
                merged.set(
                        last,
                        new ValueRange(
                                merged.get(last).from(),
                                HIGHER.apply(merged.get(last).to(), range.to())));
            } else {
                merged.add(range);
            }
        }
        return new ValueRanges(merged);
    }

    ValueRanges intersect(ValueRanges other) {
        List<ValueRange> common = new ArrayList<>();
        int index = 0;
        int otherIndex = 0;
        while (index < ranges.size() && otherIndex < other.ranges.size()) {
            Cut from = HIGHER.apply(
                    ranges.get(index).from(), other.ranges.get(otherIndex).from());
            Cut to = LOWER.apply(
                    ranges.get(index).to(), other.ranges.get(otherIndex).to());
            if (from.compareTo(to) < 0) {
                common.add(new ValueRange(from, to));
            }
            if (to.equals(ranges.get(index).to())) {
                index++;
            } else {
                otherIndex++;
            }
        }
        return new ValueRanges(common);
    }
}
