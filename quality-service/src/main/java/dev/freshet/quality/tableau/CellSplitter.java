package dev.freshet.quality.tableau;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Partitions a pattern's cells by the values of another attribute. Not thread-safe. */
final class CellSplitter {
    /** The cell indexes that one search may allocate: about 320 MB. */
    private static final long MAX_ALLOCATED_INDEXES = 80_000_000;

    /** Receives each value under which an admissible pattern with a positive gain may exist. */
    interface PartConsumer {
        void accept(int code, long gain, boolean admissible, Supplier<IntBuffer> cells);
    }

    private final CellTable cells;
    private final CellScores scores;

    // Scratch space by code, all zero between calls.
    private final int[] counts;
    private final long[] gains;
    private final long[] margins;
    private final boolean[] hasAdmissibleCell;

    private long allocatedIndexCount;

    CellSplitter(CellTable cells, CellScores scores) {
        this.cells = cells;
        this.scores = scores;
        int maxValueCount = IntStream.range(0, cells.getAttributeCount())
                .map(cells::getValueCount)
                .max()
                .orElse(0);
        counts = new int[maxValueCount];
        gains = new long[maxValueCount];
        margins = new long[maxValueCount];
        hasAdmissibleCell = new boolean[maxValueCount];
    }

    /** A part's cells are listed lazily, because most parts are never expanded. */
    void splitByAttribute(IntBuffer slice, int attribute, PartConsumer parts) {
        int[] present = countCodes(slice, attribute);
        for (int i = 0; i < slice.limit(); i++) {
            int cell = slice.get(i);
            int code = cells.getCode(attribute, cell);
            gains[code] += scores.getGain(cell);
            margins[code] += scores.getMargin(cell);
            hasAdmissibleCell[code] |= scores.getMargin(cell) >= 0;
        }
        LazySortedCells sorted = new LazySortedCells(slice, attribute);
        int offset = 0;
        for (int code : present) {
            int start = offset;
            int length = counts[code];
            if (hasAdmissibleCell[code] && gains[code] > 0) {
                parts.accept(
                        code,
                        gains[code],
                        margins[code] >= 0,
                        () -> sorted.getCells().slice(start, length));
            }
            offset += length;
            counts[code] = 0;
            gains[code] = 0;
            margins[code] = 0;
            hasAdmissibleCell[code] = false;
        }
    }

    /** A stable counting sort by {@code attribute}. */
    IntBuffer sortByAttribute(IntBuffer slice, int attribute) {
        allocatedIndexCount += slice.limit();
        if (allocatedIndexCount > MAX_ALLOCATED_INDEXES) {
            throw TableauSearch.createLimitError();
        }
        int[] present = countCodes(slice, attribute);
        int offset = 0;
        for (int code : present) {
            int length = counts[code];
            counts[code] = offset;
            offset += length;
        }
        int[] sorted = new int[slice.limit()];
        for (int i = 0; i < slice.limit(); i++) {
            int cell = slice.get(i);
            sorted[counts[cells.getCode(attribute, cell)]++] = cell;
        }
        for (int code : present) {
            counts[code] = 0;
        }
        return IntBuffer.wrap(sorted);
    }

    /** Fills {@link #counts}, and returns the codes that occur, sorted. */
    private int[] countCodes(IntBuffer slice, int attribute) {
        int[] present = new int[Math.min(slice.limit(), cells.getValueCount(attribute))];
        int codeCount = 0;
        for (int i = 0; i < slice.limit(); i++) {
            int code = cells.getCode(attribute, slice.get(i));
            if (counts[code]++ == 0) {
                present[codeCount++] = code;
            }
        }
        Arrays.sort(present, 0, codeCount);
        return Arrays.copyOf(present, codeCount);
    }

    private final class LazySortedCells {
        private final IntBuffer unsorted;
        private final int attribute;
        private @Nullable IntBuffer sorted;

        LazySortedCells(IntBuffer unsorted, int attribute) {
            this.unsorted = unsorted;
            this.attribute = attribute;
        }

        IntBuffer getCells() {
            if (sorted == null) {
                sorted = sortByAttribute(unsorted, attribute);
            }
            return sorted;
        }
    }
}
