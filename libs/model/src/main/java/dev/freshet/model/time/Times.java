package dev.freshet.model.time;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Arithmetic on instants. The resolution is one microsecond, and {@link #BEGINNING} and {@link #END} mean "unbounded".
 */
public final class Times {
    public static final Duration TICK = Duration.ofNanos(1_000);

    /** Precedes every row. Arithmetic leaves it unchanged. */
    public static final Instant BEGINNING = Instant.parse("0000-01-01T00:00:00Z");

    /** Follows every row. Arithmetic leaves it unchanged. */
    public static final Instant END = Instant.parse("+10000-01-01T00:00:00Z");

    private Times() {}

    public static boolean isLimit(Instant time) {
        return !time.isAfter(BEGINNING) || !time.isBefore(END);
    }

    public static Instant plus(Instant time, Duration amount) {
        return isLimit(time) ? time : clamp(time.plus(amount));
    }

    public static Instant minus(Instant time, Duration amount) {
        return plus(time, amount.negated());
    }

    public static Instant clamp(Instant time) {
        return max(BEGINNING, min(END, time));
    }

    public static Instant min(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }

    public static Instant max(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    public static long toMicros(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000;
    }

    public static Instant ofMicros(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
