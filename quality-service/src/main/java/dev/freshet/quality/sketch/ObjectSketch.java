package dev.freshet.quality.sketch;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A mergeable sketch of one object for one dependency, key or assertion. Groups and values are non-negative hashes, and
 * times are microseconds.
 *
 * @param rows the number of rows that the check applies to
 * @param cellLimit the cells cover every group whose hash is below this; may be {@link #NO_LIMIT}
 * @param cells sorted by group
 * @param rankLimit the sample holds every row whose rank is below this; may be {@link #NO_LIMIT}
 * @param sample sorted by rank
 */
public record ObjectSketch(long rows, long cellLimit, List<Cell> cells, long rankLimit, List<Row> sample) {
    public static final int MAX_CELL_COUNT = 4_096;
    public static final int SAMPLE_SIZE = 2_048;
    public static final long NO_LIMIT = Long.MAX_VALUE;

    /** The value of rows that always violate the check, because of a pattern or an assertion. */
    public static final long FORBIDDEN = -1;

    /** All the rows of one group that have one value. */
    public record Cell(long group, long value, long rows, long first, long last) {
        /** The first and last rows are located exactly; the others are assumed to be uniform between them. */
        double estimateRowsBetween(long start, long end) {
            if (first >= start && last < end) {
                return (double) rows;
            }
            if (last < start || first >= end) {
                return 0;
            }
            double ratio = (double) (Math.min(last, end) - Math.max(first, start)) / (double) (last - first);
            return (first >= start ? 1 : 0) + (last < end ? 1 : 0) + (double) (rows - 2) * ratio;
        }
    }

    /** A sampled row. Its rank is the hash of its position in the object. */
    public record Row(long rank, long group, long value, long time) {}

    /**
     * Takes sorted prefixes of the cells and rows. A prefix that was truncated must have one more entry than is kept.
     */
    public static ObjectSketch of(long rows, List<Cell> firstCells, List<Row> firstRows) {
        long cellLimit = firstCells.size() > MAX_CELL_COUNT
                ? firstCells.get(MAX_CELL_COUNT).group()
                : NO_LIMIT;
        long rankLimit =
                firstRows.size() > SAMPLE_SIZE ? firstRows.get(SAMPLE_SIZE).rank() : NO_LIMIT;
        return new ObjectSketch(
                rows,
                cellLimit,
                firstCells.stream().filter(cell -> cell.group() < cellLimit).toList(),
                rankLimit,
                firstRows.stream().filter(row -> row.rank() < rankLimit).toList());
    }

    /** Whether the cells cover every row. */
    public boolean isComplete() {
        return cellLimit == NO_LIMIT;
    }

    /** Big-endian 64-bit words: the counts and limits, then the components of each cell and of each sampled row. */
    public byte[] encode() {
        long[] words = Stream.of(
                        Stream.of(LongStream.of(rows, cellLimit, cells.size(), rankLimit, sample.size())),
                        cells.stream().map(c -> LongStream.of(c.group(), c.value(), c.rows(), c.first(), c.last())),
                        sample.stream().map(row -> LongStream.of(row.rank(), row.group(), row.value(), row.time())))
                .flatMap(Function.identity())
                .flatMapToLong(Function.identity())
                .toArray();
        ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
        bytes.asLongBuffer().put(words);
        return bytes.array();
    }

    public static ObjectSketch decode(byte[] bytes) {
        LongBuffer in = ByteBuffer.wrap(bytes).asLongBuffer();
        long rows = in.get();
        long cellLimit = in.get();
        long cellCount = in.get();
        long rankLimit = in.get();
        long sampleCount = in.get();
        List<Cell> cells = new ArrayList<>();
        while (cells.size() < cellCount) {
            cells.add(new Cell(in.get(), in.get(), in.get(), in.get(), in.get()));
        }
        List<Row> sample = new ArrayList<>();
        while (sample.size() < sampleCount) {
            sample.add(new Row(in.get(), in.get(), in.get(), in.get()));
        }
        return new ObjectSketch(rows, cellLimit, cells, rankLimit, sample);
    }
}
