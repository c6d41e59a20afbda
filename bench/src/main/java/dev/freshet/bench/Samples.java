package dev.freshet.bench;

import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one quantity. */
public final class Samples {
    /** The code to time. */
    public interface Action {
        void run() throws Exception;
    }

    private final List<Double> values = new ArrayList<>();

    public static double measureMillis(Action action) throws Exception {
        long start = System.nanoTime();
        action.run();
        return (System.nanoTime() - start) / 1e6;
    }

    /** Times {@code runCount} runs of {@code action} in milliseconds, after {@code warmUpCount} untimed runs. */
    public static Samples of(int warmUpCount, int runCount, Action action) throws Exception {
        Samples samples = new Samples();
        for (int run = -warmUpCount; run < runCount; run++) {
            double millis = measureMillis(action);
            if (run >= 0) {
                samples.add(millis);
            }
        }
        return samples;
    }

    public void add(double value) {
        values.add(value);
    }

    public int size() {
        return values.size();
    }

    public double getMedian() {
        return getPercentile(50);
    }

    /** Uses the nearest-rank method. */
    public double getPercentile(int percent) {
        List<Double> sorted = values.stream().sorted().toList();
        return sorted.get(Math.max(0, (int) Math.ceil(sorted.size() * percent / 100.0) - 1));
    }
}
