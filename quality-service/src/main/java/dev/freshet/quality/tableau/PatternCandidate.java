package dev.freshet.quality.tableau;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.Supplier;

/** A pattern on the search frontier. Its gain was computed in {@code round}, and is an upper bound afterwards. */
final class PatternCandidate implements Comparable<PatternCandidate> {
    static final int WILDCARD = -1;

    /** For each attribute, the highest code that matches. */
    final int[] highs;

    final long gain;
    final int round;
    final boolean isAdmissible;

    /** The matching cells; with a range, those of the pattern that has a wildcard instead of the range. */
    final Supplier<IntBuffer> cells;

    /** The lowest code of its range, or {@link #WILDCARD} if it has none. */
    final int low;

    private final int constantCount;

    PatternCandidate(int[] highs, int low, long gain, int round, boolean admissible, Supplier<IntBuffer> cells) {
        this.highs = highs;
        this.low = low;
        this.gain = gain;
        this.round = round;
        this.isAdmissible = admissible;
        this.cells = cells;
        int count = 0;
        for (int high : highs) {
            count += high == WILDCARD ? 0 : 1;
        }
        this.constantCount = count;
    }

    boolean hasRange() {
        return low != WILDCARD;
    }

    int[] withCode(int attribute, int code) {
        int[] extended = highs.clone();
        extended[attribute] = code;
        return extended;
    }

    /** Orders by descending gain, then by constant count, then by values; ranges by their end, then by length. */
    @Override
    public int compareTo(PatternCandidate other) {
        int order = Long.compare(other.gain, gain);
        order = order != 0 ? order : Integer.compare(constantCount, other.constantCount);
        order = order != 0 ? order : Arrays.compare(highs, other.highs);
        return order != 0 ? order : Integer.compare(other.low, low);
    }
}
