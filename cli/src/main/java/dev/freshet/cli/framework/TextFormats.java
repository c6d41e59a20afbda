package dev.freshet.cli.framework;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Formats counts, sizes, lists and time ranges for display. */
public final class TextFormats {
    private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB");
    private static final int MAX_LISTED_NAMES = 10;

    private TextFormats() {}

    /** For example, "1 row" and "1,200 rows". */
    public static String formatCount(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    public static String formatBytes(long bytes) {
        int power = Math.min(UNITS.size(), (Long.toString(bytes).length() - 1) / 3);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1000, power), UNITS.get(power - 1));
    }

    /** Lists the first names, and the count of the others. */
    public static String formatList(List<String> names) {
        return names.size() <= MAX_LISTED_NAMES
                ? String.join(", ", names)
                : formatList(names.subList(0, MAX_LISTED_NAMES)) + " and " + (names.size() - MAX_LISTED_NAMES)
                        + " more";
    }

    /** Formats a time range of the HTTP API. */
    public static String formatRange(JsonNode range) {
        Optional<String> start = parseBound(range.path("start"));
        Optional<String> end = parseBound(range.path("end"));
        return start.map(from -> end.map(to -> from + " to " + to).orElse(from + " onwards"))
                .orElse(end.map(to -> "before " + to).orElse("all time"));
    }

    private static Optional<String> parseBound(JsonNode time) {
        return Optional.ofNullable(time.textValue()).filter(text -> !Times.isLimit(Instant.parse(text)));
    }
}
