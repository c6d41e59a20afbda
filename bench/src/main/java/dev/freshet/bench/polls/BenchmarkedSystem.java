package dev.freshet.bench.polls;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A system that maintains the three levels of the polls workload, starting empty. */
public interface BenchmarkedSystem extends AutoCloseable {
    /** Returns once all three levels are stored. */
    void backfill(List<Path> files) throws Exception;

    /** Loads the file of one new minute, and returns once a query of the third level includes it. */
    void loadLiveFile(Path file, Instant minute) throws Exception;

    /** The result of {@link Polls#TOTALS}. */
    List<Long> queryTotals() throws Exception;

    /** The number of rows that the third level must count in the hour of {@code minute}, once that minute is loaded. */
    static long countExpectedRows(Instant minute) {
        return (Duration.between(minute.truncatedTo(ChronoUnit.HOURS), minute).toMinutes() + 1) * Polls.ROWS_PER_MINUTE;
    }
}
