package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An SQL interval. In UTC a day is 24 hours, so only months vary. */
record SqlInterval(long months, Duration time) {
    private static final Pattern TERM =
            Pattern.compile("\\G\\s*(?:([+-]?\\d{1,9})\\s*([a-z]+)|(\\d\\d?):([0-5]\\d)(?::([0-5]\\d))?\\s*$)\\s*");
    private static final Map<String, SqlInterval> UNITS = new HashMap<>();

    static {
        registerUnit(0, Times.TICK, "microsecond", "us");
        registerUnit(0, Duration.ofMillis(1), "millisecond", "ms");
        registerUnit(0, Duration.ofSeconds(1), "second", "sec", "s");
        registerUnit(0, Duration.ofMinutes(1), "minute", "min", "m");
        registerUnit(0, Duration.ofHours(1), "hour", "hr", "h");
        registerUnit(0, Duration.ofDays(1), "day", "d");
        registerUnit(0, Duration.ofDays(7), "week", "w");
        registerUnit(1, Duration.ZERO, "month", "mon");
        registerUnit(3, Duration.ZERO, "quarter");
        registerUnit(12, Duration.ZERO, "year", "yr", "y");
    }

    private static void registerUnit(long months, Duration time, String... names) {
        for (String name : names) {
            UNITS.put(name, new SqlInterval(months, time));
            if (name.length() > 2) {
                UNITS.put(name + "s", new SqlInterval(months, time));
            }
        }
    }

    /** The interval of one unit named {@code name}. */
    static Optional<SqlInterval> findUnit(String name) {
        return Optional.ofNullable(UNITS.get(SqlIdentifiers.foldCase(name)));
    }

    /** Parses the simple forms, such as {@code 1 day 2 hours} and {@code 01:30}. */
    static Optional<SqlInterval> parse(String text) {
        Matcher term = TERM.matcher(SqlIdentifiers.foldCase(text));
        Optional<SqlInterval> sum = Optional.of(new SqlInterval(0, Duration.ZERO));
        int end = -1;
        while (term.find()) {
            Optional<SqlInterval> part = term.group(1) != null
                    ? findUnit(term.group(2)).flatMap(unit -> unit.multiply(Long.parseLong(term.group(1))))
                    : Optional.of(new SqlInterval(
                            0,
                            Duration.parse("PT" + term.group(3) + "H" + term.group(4) + "M"
                                    + Objects.requireNonNullElse(term.group(5), "0") + "S")));
            sum = sum.flatMap(before -> part.map(before::plus));
            end = term.end();
        }
        return end == text.length() ? sum : Optional.empty();
    }

    /** Empty above 100,000 days, where arithmetic on times could overflow. */
    Optional<SqlInterval> multiply(long factor) {
        double days = (Math.abs(months) * 31 + time.abs().dividedBy(Times.TICK) / 86_400e6) * factor;
        return Math.abs(days) > 100_000
                ? Optional.empty()
                : Optional.of(new SqlInterval(months * factor, time.multipliedBy(factor)));
    }

    SqlInterval plus(SqlInterval other) {
        return new SqlInterval(months + other.months, time.plus(other.time));
    }

    SqlInterval negate() {
        return new SqlInterval(-months, time.negated());
    }

    /** The largest amount that adding it moves a time forward by. */
    Duration getMaxDuration() {
        return time.plusDays(months / 12 * (months > 0 ? 366 : 365) + months % 12 * (months > 0 ? 31 : 28));
    }

    /** The bounds of {@code time + this} relative to {@code time}. */
    Bounds toBounds() {
        return Bounds.around(negate().getMaxDuration(), getMaxDuration());
    }
}
