package dev.freshet.scheduler.cost;

import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;

/** Converts between durations and the floating-point seconds that estimates use. */
public final class Seconds {
    private Seconds() {}

    public static double of(Duration duration) {
        return duration.toSeconds() + duration.toNanosPart() / 1e9;
    }

    public static double ofRanges(TimeRanges ranges) {
        return ranges.stream().mapToDouble(range -> of(range.getLength())).sum();
    }

    public static double between(Instant start, Instant end) {
        return (end.getEpochSecond() - start.getEpochSecond()) + (end.getNano() - start.getNano()) / 1e9;
    }

    /** Rounds for display: to milliseconds below 10 s, to seconds below 5 minutes, and otherwise to minutes. */
    public static Duration toRoundedDuration(double seconds) {
        double unit = seconds < 10 ? 0.001 : seconds < 300 ? 1 : 60;
        return toDuration(Math.max(0, Math.rint(seconds / unit) * unit));
    }

    public static Duration toDuration(double seconds) {
        return Duration.ofMillis(Math.round(seconds * 1000));
    }
}
