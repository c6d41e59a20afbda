package dev.freshet.quality.anomaly;

import java.util.Arrays;

/** The row count of one source for each second in which it has rows. Not modified after it is filled. */
public final class SourceSeries {
    private final String source;
    private long[] seconds = new long[64];
    private long[] rowCounts = new long[64];
    private int size;

    public SourceSeries(String source) {
        this.source = source;
    }

    /** {@code second} is an epoch second, and must increase between calls. */
    public void add(long second, long count) {
        if (size == seconds.length) {
            seconds = Arrays.copyOf(seconds, size * 2);
            rowCounts = Arrays.copyOf(rowCounts, size * 2);
        }
        seconds[size] = second;
        rowCounts[size++] = count;
    }

    public String getSource() {
        return source;
    }

    int size() {
        return size;
    }

    long getSecond(int index) {
        return seconds[index];
    }

    long getRowCount(int index) {
        return rowCounts[index];
    }

    long getLastSecond() {
        return seconds[size - 1];
    }
}
