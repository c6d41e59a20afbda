package dev.freshet.quality.tableau;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Optional;

/** Finds the best range of the ordered attribute within a pattern, in one pass instead of trying every pair of ends. */
final class RangeOptimizer {
    record BestRange(int low, int high, long gain) {}

    private final int[] codes;
    private final long[] gainPrefixSums;
    private final long[] marginPrefixSums;
    private int count;

    /** The cells must be in the order of the attribute. */
    RangeOptimizer(CellTable cells, CellScores scores, int attribute, IntBuffer slice) {
        int capacity = Math.min(slice.limit(), cells.getValueCount(attribute));
        codes = new int[capacity];
        gainPrefixSums = new long[capacity + 1];
        marginPrefixSums = new long[capacity + 1];
        for (int i = 0; i < slice.limit(); i++) {
            int cell = slice.get(i);
            int code = cells.getCode(attribute, cell);
            if (count == 0 || codes[count - 1] != code) {
                codes[count++] = code;
                gainPrefixSums[count] = gainPrefixSums[count - 1];
                marginPrefixSums[count] = marginPrefixSums[count - 1];
            }
            gainPrefixSums[count] += scores.getGain(cell);
            marginPrefixSums[count] += scores.getMargin(cell);
        }
    }

    /** The admissible range with the highest gain. Ties go to the earliest end, then to the shortest range. */
    Optional<BestRange> findBestRange(OrderedAttribute ordering) {
        long[] minMarginPrefixSums = marginPrefixSums.clone();
        Arrays.parallelPrefix(minMarginPrefixSums, Math::min);
        long bestGain = 0;
        int bestStart = 0;
        int bestEnd = 0;
        for (int end = 1; end <= count; end++) {
            int start = codes[end - 1] < ordering.nonNullCount()
                    ? findFirstAtMost(minMarginPrefixSums, end, marginPrefixSums[end])
                    : end - 1;
            if (marginPrefixSums[start] <= marginPrefixSums[end]
                    && gainPrefixSums[end] - gainPrefixSums[start] > bestGain) {
                bestGain = gainPrefixSums[end] - gainPrefixSums[start];
                bestStart = start;
                bestEnd = end;
            }
        }
        if (bestGain == 0) {
            return Optional.empty();
        }
        for (int start = bestStart + 1; gainPrefixSums[start] == gainPrefixSums[bestStart]; start++) {
            bestStart = marginPrefixSums[start] <= marginPrefixSums[bestEnd] ? start : bestStart;
        }
        return Optional.of(new BestRange(codes[bestStart], codes[bestEnd - 1], bestGain));
    }

    /** The first index before {@code end} whose value is at most {@code limit}, or {@code end} if there is none. */
    private static int findFirstAtMost(long[] descending, int end, long limit) {
        int low = 0;
        int high = end;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (descending[middle] <= limit) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
