package dev.freshet.engine.result;

import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** Times in ISO 8601, and the engine's two infinities by their names. */
public final class TimeText {
    private static final Instant INFINITY = Instant.EPOCH.plus(Long.MAX_VALUE, ChronoUnit.MICROS);
    private static final Instant MINUS_INFINITY = Instant.EPOCH.minus(Long.MAX_VALUE, ChronoUnit.MICROS);

    private TimeText() {}

    static String of(Instant time) {
        if (time.equals(INFINITY) || time.equals(MINUS_INFINITY)) {
            return formatInfinity(time.getEpochSecond());
        }
        return time.toString();
    }

    static String of(LocalDate date) {
        return Math.abs(date.toEpochDay()) == Integer.MAX_VALUE ? formatInfinity(date.toEpochDay()) : date.toString();
    }

    public static String formatInfinity(long sign) {
        return sign > 0 ? "infinity" : "-infinity";
    }
}
