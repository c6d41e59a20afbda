package dev.freshet.model.definition;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRange;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code files} of a sink: a relative path whose placeholders select one file for each period of UTC time. */
public final class ExportPattern {
    private static final List<String> PLACEHOLDERS = List.of("{year}", "{month}", "{day}", "{hour}");
    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.YEARS, ChronoUnit.MONTHS, ChronoUnit.DAYS, ChronoUnit.HOURS);
    private static final Pattern SEGMENT = Pattern.compile("[\\w=-][\\w=.-]{0,200}");

    private final String text;
    private final int placeholderCount;

    private ExportPattern(String text, int placeholderCount) {
        this.text = text;
        this.placeholderCount = placeholderCount;
    }

    /** Throws {@code invalid_definition} unless {@code text} stays inside the export root and gives each period its own path. */
    public static ExportPattern parse(String text) {
        int count = (int) PLACEHOLDERS.stream().takeWhile(text::contains).count();
        ExportPattern pattern = new ExportPattern(text, count);
        String example = pattern.formatPath(Optional.of(Instant.EPOCH));
        if (example.contains("{")) {
            throw createError(
                    "The placeholders are {year}, {month}, {day} and {hour}, and each needs all the coarser ones.");
        }
        if (!Stream.of(example.split("/", -1)).allMatch(SEGMENT.asMatchPredicate())) {
            throw createError(
                    "It must be a relative path of letters, digits and _ = . -, with no segment that starts with a dot.");
        }
        if (!text.endsWith(".parquet") && !text.endsWith(".csv")) {
            throw createError("It must end in .parquet or .csv.");
        }
        return pattern;
    }

    public boolean isParquet() {
        return text.endsWith(".parquet");
    }

    /** The length of a period; empty if the whole table is one file. */
    public Optional<ChronoUnit> getUnit() {
        return placeholderCount == 0 ? Optional.empty() : Optional.of(UNITS.get(placeholderCount - 1));
    }

    /** The period that contains {@code time}. The pattern must have a unit. */
    public TimeRange getPeriod(Instant time) {
        ChronoUnit unit = getUnit().orElseThrow();
        OffsetDateTime utc = time.atOffset(ZoneOffset.UTC);
        OffsetDateTime start = switch (unit) {
            case YEARS -> utc.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
            case MONTHS -> utc.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
            default -> utc.truncatedTo(unit);
        };
        return new TimeRange(start.toInstant(), start.plus(1, unit).toInstant());
    }

    /** The path for the rows at {@code time}. For a NULL time, each placeholder is {@code null}. */
    public String formatPath(Optional<Instant> time) {
        List<String> values = time.map(instant -> instant.atOffset(ZoneOffset.UTC))
                .map(utc -> List.of(
                        pad(utc.getYear(), 4),
                        pad(utc.getMonthValue(), 2),
                        pad(utc.getDayOfMonth(), 2),
                        pad(utc.getHour(), 2)))
                .orElse(Collections.nCopies(PLACEHOLDERS.size(), "null"));
        String path = text;
        for (int index = 0; index < placeholderCount; index++) {
            path = path.replace(PLACEHOLDERS.get(index), values.get(index));
        }
        return path;
    }

    @Override
    public String toString() {
        return text;
    }

    private static String pad(int number, int width) {
        return String.format(Locale.ROOT, "%0" + width + "d", number);
    }

    private static FreshetException createError(String message) {
        return new FreshetException(ErrorCode.INVALID_DEFINITION, message);
    }
}
