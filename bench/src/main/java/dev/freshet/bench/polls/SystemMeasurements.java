package dev.freshet.bench.polls;

import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** One system's times for the polls workload, over rounds that each start empty. */
public final class SystemMeasurements {
    private static final int MINUTES_PER_BACKFILL_FILE = 5;
    private static final int WARM_UP_FILES = 60;

    private final Samples backfillSeconds = new Samples();
    private final Samples liveMilliseconds = new Samples();
    private final Set<List<Long>> totals = new HashSet<>();

    /** Runs one round: the backfill, then live files from the next whole hour on. */
    public void runRound(Callable<BenchmarkedSystem> start, int backfillFiles, int liveFiles) throws Exception {
        int firstLiveMinute = (backfillFiles * MINUTES_PER_BACKFILL_FILE + 59) / 60 * 60;
        List<Path> backfill = Polls.generateFiles(0, MINUTES_PER_BACKFILL_FILE, backfillFiles);
        List<Path> live = Polls.generateFiles(firstLiveMinute, 1, WARM_UP_FILES + liveFiles);
        try (BenchmarkedSystem system = start.call()) {
            backfillSeconds.add(Samples.measureMillis(() -> system.backfill(backfill)) / 1000);
            for (int i = 0; i < live.size(); i++) {
                Path file = live.get(i);
                Instant minute = Polls.START.plus(Duration.ofMinutes((long) firstLiveMinute + i));
                double millis = Samples.measureMillis(() -> system.loadLiveFile(file, minute));
                if (i >= WARM_UP_FILES) {
                    liveMilliseconds.add(millis);
                }
            }
            totals.add(system.queryTotals());
        }
    }

    /** The median backfill time of {@code other} divided by this system's. */
    public double getBackfillSpeedup(SystemMeasurements other) {
        return other.backfillSeconds.getMedian() / backfillSeconds.getMedian();
    }

    public double getLiveSpeedup(SystemMeasurements other, int percentile) {
        return other.liveMilliseconds.getPercentile(percentile) / liveMilliseconds.getPercentile(percentile);
    }

    public Samples getLiveMilliseconds() {
        return liveMilliseconds;
    }

    public void print(String system, BenchReport report) {
        report.printFigure(system + ": backfill", backfillSeconds, "s");
        report.printFigure(system + ": live", liveMilliseconds, "ms");
        report.printFigure(system + ": live, p95", liveMilliseconds.getPercentile(95), "ms");
    }

    public void requireSameTotalsAs(SystemMeasurements other) {
        if (totals.size() != 1 || !totals.equals(other.totals)) {
            throw new IllegalStateException("The results differ: " + totals + " and " + other.totals);
        }
    }
}
