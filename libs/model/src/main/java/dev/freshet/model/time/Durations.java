package dev.freshet.model.time;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write them: {@code 500ms}, {@code 30s}, {@code 5m}, {@code 1h}, {@code 7d}. */
public final class Durations {
    private record Unit(String suffix, Duration length) {}

    private static final Pattern DURATION_PATTERN = Pattern.compile("(\\d{1,12}) ?([a-z]+)");
    private static final Duration MAX_DURATION = Duration.ofDays(365_000);
    private static final List<Unit> UNITS = List.of(
            new Unit("d", Duration.ofDays(1)),
            new Unit("h", Duration.ofHours(1)),
            new Unit("m", Duration.ofMinutes(1)),
            new Unit("s", Duration.ofSeconds(1)),
            new Unit("ms", Duration.ofMillis(1)),
            new Unit("us", Times.TICK));

    private Durations() {}

    public static Duration parse(String text) {
        Matcher matcher = DURATION_PATTERN.matcher(text.strip());
        return UNITS.stream()
                .filter(unit -> matcher.matches() && unit.suffix().equals(matcher.group(2)))
                .map(unit -> unit.length().multipliedBy(Long.parseLong(matcher.group(1))))
                .filter(duration -> duration.compareTo(MAX_DURATION) <= 0)
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.BAD_REQUEST,
                        "'" + text + "' is not a duration of up to 365000d; write it like 500ms, 30s, 5m, 1h or 7d."));
    }

    /** Formats {@code duration} in the largest unit that represents it exactly, ignoring nanoseconds. */
    public static String format(Duration duration) {
        Duration truncated = duration.truncatedTo(ChronoUnit.MICROS);
        if (truncated.isZero()) {
            return "0s";
        }
        Unit unit = UNITS.stream()
                .filter(candidate -> candidate
                        .length()
                        .multipliedBy(truncated.dividedBy(candidate.length()))
                        .equals(truncated))
                .findFirst()
                .orElseThrow();
        return truncated.dividedBy(unit.length()) + unit.suffix();
    }
}
