package dev.freshet.cli.init;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Derives the strptime pattern of a time from one example. */
final class TimeFormatDetector {
    private static final Pattern NUMERIC = Pattern.compile("\\d\\d?([-/.])\\d\\d?\\1(\\d{4}|\\d\\d)\\b(.*)");
    private static final Pattern DAY_THEN_NAME =
            Pattern.compile("([A-Za-z]{3}, )?\\d\\d?([-/ ])([A-Za-z]{3,9})\\2(\\d{4}|\\d\\d)\\b(.*)");
    private static final Pattern NAME_THEN_DAY = Pattern.compile("([A-Za-z]{3,9}) \\d\\d?(,?) \\d{4}\\b(.*)");
    private static final Pattern WITHOUT_YEAR =
            Pattern.compile("[A-Z][a-z]{2} +\\d\\d?( \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?)");
    private static final Pattern YEAR_FIRST = Pattern.compile("\\d{4}([-/.])\\d\\d?\\1\\d\\d?(.*[AaPp][Mm])");
    private static final Pattern CLOCK = Pattern.compile(
            "(,? |[T:])\\d\\d?:\\d\\d(:\\d\\d)?([.,]\\d{1,6})?( ?[AaPp][Mm])?( ?[+-]\\d\\d:?\\d\\d)?( GMT| UTC|Z)?");

    private TimeFormatDetector() {}

    /** The order applies only where the month is a number and the year comes last. */
    static Optional<String> detectFormat(String example, DateOrder order) {
        Matcher date = NUMERIC.matcher(example);
        if (date.matches()) {
            return appendClock(
                    order.arrange("%d", date.group(1), "%m") + date.group(1) + getYearDirective(date.group(2)),
                    date.group(3));
        }
        date = DAY_THEN_NAME.matcher(example);
        if (date.matches()) {
            String weekday = date.group(1) == null ? "" : "%a, ";
            return appendClock(
                    weekday
                            + String.join(
                                    date.group(2),
                                    "%d",
                                    getMonthDirective(date.group(3)),
                                    getYearDirective(date.group(4))),
                    date.group(5));
        }
        date = NAME_THEN_DAY.matcher(example);
        if (date.matches()) {
            return appendClock(getMonthDirective(date.group(1)) + " %d" + date.group(2) + " %Y", date.group(3));
        }
        date = WITHOUT_YEAR.matcher(example);
        if (date.matches()) {
            return appendClock("%b %d", date.group(1));
        }
        date = YEAR_FIRST.matcher(example);
        return date.matches()
                ? appendClock(String.join(date.group(1), "%Y", "%m", "%d"), date.group(2))
                : Optional.empty();
    }

    private static Optional<String> appendClock(String date, String rest) {
        Matcher clock = CLOCK.matcher(rest);
        if (!clock.matches()) {
            return Optional.of(date).filter(alone -> rest.isEmpty());
        }
        return Optional.of(date
                + clock.group(1)
                + (clock.group(4) == null ? "%H:%M" : "%I:%M")
                + replaceGroup(clock, 2, ".+", ":%S")
                + replaceGroup(clock, 3, "\\d+", "%f")
                + replaceGroup(clock, 4, "\\S+", "%p")
                + replaceGroup(clock, 5, "\\S+", "%z")
                + Objects.requireNonNullElse(clock.group(6), ""));
    }

    private static String replaceGroup(Matcher clock, int group, String value, String directive) {
        return clock.group(group) == null ? "" : clock.group(group).replaceFirst(value, directive);
    }

    private static String getYearDirective(String digits) {
        return digits.length() == 4 ? "%Y" : "%y";
    }

    private static String getMonthDirective(String name) {
        return name.length() == 3 ? "%b" : "%B";
    }
}
