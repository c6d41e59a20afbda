package dev.freshet.formats.conversion;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.FeedColumn;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The part of {@link ValueConverter} for timestamps and dates. A timestamp is converted to UTC. */
public final class TimeConverter {
    public static final String ISO = "iso";

    /** By format, the number of decimal digits that its unit has within a second. */
    public static final Map<String, Integer> EPOCH_SCALES =
            Map.of("epoch_s", 0, "epoch_ms", 3, "epoch_us", 6, "epoch_ns", 9);

    /** A larger number does not match, so a list of formats can hold several units, from the coarsest. */
    public static final long MAX_EPOCH_MICROS = 250_000_000_000_000_000L;

    private static final long MIN_EPOCH_MICROS = -62_000_000_000_000_000L;
    private static final String OFFSET = "[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?";

    /** The forms that the engine's cast reads correctly. It also accepts 01/02/03, "epoch" and much else. */
    private static final String CANONICAL =
            "[1-9]\\d{3}-\\d\\d-\\d\\d(?:[T ]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:Z|" + OFFSET + ")?)?";

    /** The other forms that start with a four-digit year, and so have an unambiguous order. */
    private static final String YEAR_FIRST = "^(\\d{4})(?:[-/.](\\d\\d?)[-/.](\\d\\d?)|(\\d\\d)(\\d\\d))"
            + "(?:(?:T| +)(\\d\\d|\\d\\b)(?::?(\\d\\d)(?::?(\\d\\d)(?:[.,](\\d+))?)?)? *(?:(Z|UTC|GMT)|(" + OFFSET
            + "))?)?$";

    private static final Pattern DIRECTIVE = Pattern.compile("%-?(.)");

    /** SQL for a TIMESTAMP that is NULL if the format does not match, and for whether it is a local time and not UTC. */
    private record ParsedTime(String timestamp, String isLocal) {}

    private final ProjectionBuilder projections;
    private final FeedColumn column;
    private final TimeZoneSql zone;
    private final Supplier<String> latestTime;
    private Optional<String> earlierInstant = Optional.empty();

    /** {@code latestTime} supplies SQL for the latest time to which a pattern without a year resolves. */
    TimeConverter(ProjectionBuilder projections, FeedColumn column, ZoneId zone, Supplier<String> latestTime) {
        this.projections = projections;
        this.column = column;
        this.zone = new TimeZoneSql(zone);
        this.latestTime = latestTime;
    }

    /** Returns the letters of a strptime pattern's directives. */
    public static String getDirectives(String pattern) {
        return DIRECTIVE.matcher(pattern).results().map(match -> match.group(1)).collect(Collectors.joining());
    }

    public static boolean hasYear(String pattern) {
        return getDirectives(pattern).matches(".*[YyGcx].*");
    }

    static String toUtcTimestamp(String instant) {
        return "make_timestamp(epoch_us(" + instant + "))";
    }

    Optional<String> getEarlierInstant() {
        return earlierInstant;
    }

    String convertText(String text) {
        List<String> formats = column.formats().isEmpty() ? List.of(ISO) : column.formats();
        List<ParsedTime> attempts = new ArrayList<>();
        for (String format : formats) {
            if (format.equals(ISO)) {
                attempts.add(parseIso(text));
            } else if (EPOCH_SCALES.containsKey(format)) {
                attempts.add(parseEpoch(text, EPOCH_SCALES.get(format)));
            } else if (getDirectives(format).contains("Z")) {
                attempts.add(parseWithAbbreviation(text, format));
                attempts.add(parsePattern(text, format.replace("%Z", "%z")));
            } else {
                attempts.add(parsePattern(text, format));
            }
        }
        return convertFirstMatch(attempts);
    }

    String convertTime(FieldQuery.Field field) {
        boolean isInstant = field.type().contains("ZONE") || field.type().startsWith("TIMESTAMPTZ");
        String timestamp = isInstant
                ? toUtcTimestamp(field.sql() + "::TIMESTAMPTZ")
                : ValueConverter.tryCast(field.sql(), "TIMESTAMP");
        return convertFirstMatch(
                List.of(new ParsedTime(requireMidnightForDate(timestamp), Boolean.toString(!isInstant))));
    }

    private String convertFirstMatch(List<ParsedTime> attempts) {
        if (isDate()
                || zone.isUtc()
                || attempts.stream().allMatch(attempt -> attempt.isLocal().equals("false"))) {
            return ValueConverter.tryCast("coalesce(" + Sql.join(attempts, ParsedTime::timestamp) + ")", column.type());
        }
        List<ParsedTime> bound = attempts.stream()
                .map(attempt -> new ParsedTime(projections.bind(attempt.timestamp()), attempt.isLocal()))
                .toList();
        String local = projections.bind(bound.stream()
                .map(attempt -> " WHEN " + attempt.timestamp() + " IS NOT NULL THEN CASE WHEN " + attempt.isLocal()
                        + " THEN " + attempt.timestamp() + " END")
                .collect(Collectors.joining("", "CASE", " END")));
        String converted = projections.bind(zone.convertToUtc(local));
        earlierInstant = zone.buildEarlierInstant(local, converted).map(projections::bind);
        return "coalesce(" + converted + ", " + Sql.join(bound, ParsedTime::timestamp) + ")";
    }

    private ParsedTime parseIso(String text) {
        String parts = "regexp_extract(upper(trim(" + text + ")), " + Sql.quoteString(YEAR_FIRST)
                + ", ['y', 'm', 'd', 'mm', 'dd', 'h', 'mi', 's', 'f', 'utc', 'zone'])";
        String normalized =
                "list_transform([" + parts + "], lambda p: CASE WHEN p.y > '0000' THEN concat(p.y, '-', p.m,"
                        + " p.mm, '-', p.d, p.dd, ' ', lpad(p.h, 2, '0'), ':', lpad(p.mi, 2, '0'), ':', lpad(p.s, 2, '0'), '.',"
                        + " p.f, '0', if(p.utc <> '', 'Z', p.zone)) END)[1]";
        // LIKE is four times as fast as a regular expression, and the cast checks the digits.
        String time = projections.bind("CASE WHEN " + text + " IS NULL OR (" + text + " >= '1' AND (" + text
                + " LIKE '____-__-_____:__:__' OR " + text + " LIKE '____-__-__T__:__:__Z')) THEN " + text
                + " WHEN regexp_full_match(" + text + ", " + Sql.quoteString(CANONICAL) + ") THEN " + text + " ELSE "
                + normalized + " END");
        String hasOffset = "CASE WHEN strlen(" + time + ") > 19 THEN " + time + " GLOB '*:*[+-]*' ELSE false END";
        return new ParsedTime(
                requireMidnightForDate("CASE WHEN " + hasOffset + " THEN "
                        + toUtcTimestamp(ValueConverter.tryCast(time, "TIMESTAMPTZ")) + " ELSE "
                        + ValueConverter.tryCast(time, "TIMESTAMP") + " END"),
                "NOT (ends_with(" + time + ", 'Z') OR " + hasOffset + ")");
    }

    /** Seconds and milliseconds may have a fraction. Finer units have more digits than a double holds. */
    private ParsedTime parseEpoch(String text, int scale) {
        String number = ValueConverter.tryCast(text, "DOUBLE");
        String micros = projections.bind(
                scale < 6
                        ? number + " * " + (scale == 0 ? 1_000_000 : 1_000)
                        : "CASE WHEN " + number + " IS NOT NULL THEN " + ValueConverter.tryCast(text, "BIGINT") + " // "
                                + (scale == 6 ? 1 : 1_000) + " END");
        return new ParsedTime(
                "CASE WHEN " + micros + " BETWEEN " + MIN_EPOCH_MICROS + " AND " + MAX_EPOCH_MICROS
                        + " THEN make_timestamp(" + micros + "::BIGINT) END",
                "false");
    }

    private ParsedTime parsePattern(String text, String pattern) {
        boolean hasOffset = getDirectives(pattern).contains("z");
        String time = projections.bind(
                hasYear(pattern) ? callStrptime(text, pattern, hasOffset) : parseWithoutYear(text, pattern, hasOffset));
        // The engine accepts 20 as a year in %Y, and returns 1900-01-01 for the words "epoch" and "infinity".
        return new ParsedTime(
                "CASE WHEN " + time + " > TIMESTAMP '1900-01-01' THEN " + time + " WHEN " + time
                        + " >= TIMESTAMP '1000-01-01' AND regexp_matches(" + text + ", '\\d') THEN " + time + " END",
                Boolean.toString(!hasOffset && !pattern.matches(".*[^%](Z|UTC|GMT)")));
    }

    /** Chooses the latest year in which the time exists and is not after {@link #latestTime}. */
    private String parseWithoutYear(String text, String pattern, boolean hasOffset) {
        String latest = projections.bind(latestTime.get());
        Function<String, String> parseInYear =
                year -> callStrptime("(" + year + ")::VARCHAR || ' ' || " + text, "%Y " + pattern, hasOffset);
        String inLatestYear = projections.bind(parseInYear.apply("year(" + latest + ")"));
        return "CASE WHEN " + inLatestYear + " <= " + latest + " THEN " + inLatestYear + " ELSE coalesce("
                + parseInYear.apply("year(" + latest + ") - 1") + ", "
                + parseInYear.apply("(year(" + latest + ") - 1) // 4 * 4") + ") END";
    }

    /** The engine's %Z reads BST as Bangladesh's time and rejects CEST, so the abbreviation is cut out and looked up. */
    private ParsedTime parseWithAbbreviation(String text, String pattern) {
        String word = Sql.quoteString("(^|[^A-Za-z])("
                + String.join("|", zone.getAbbreviationOffsets("NULL").keySet()) + ")([^A-Za-z]|$)");
        String masked = projections.bind("regexp_replace(" + text + ", " + word + ", '\\1@\\3')");
        String local = projections.bind(
                parsePattern(masked, pattern.replace("%Z", "@")).timestamp());
        String offset = zone.getAbbreviationOffsets(local).entrySet().stream()
                .map(entry -> " WHEN " + Sql.quoteString(entry.getKey()) + " THEN " + entry.getValue())
                .collect(Collectors.joining(
                        "", "CASE " + projections.bind("regexp_extract(" + text + ", " + word + ", 2)"), " END"));
        return new ParsedTime(isDate() ? local : local + " - to_seconds(" + offset + ")", "false");
    }

    private static String callStrptime(String text, String pattern, boolean hasOffset) {
        String parsed = "try_strptime(" + text + ", " + Sql.quoteString(pattern) + ")";
        return hasOffset ? toUtcTimestamp(parsed) : ValueConverter.tryCast(parsed, "TIMESTAMP");
    }

    /** A date column rejects a time of day, which it would lose. */
    private String requireMidnightForDate(String time) {
        return isDate() ? "CASE WHEN epoch_us(" + time + ") % 86400000000 = 0 THEN " + time + " END" : time;
    }

    private boolean isDate() {
        return column.type().equals("DATE");
    }
}
