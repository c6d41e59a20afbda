package dev.freshet.query.postgres;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interval in the three fields that both PostgreSQL and the engine store. */
record IntervalValue(int months, int days, long micros) {
    private static final Pattern ENGINE_PART = Pattern.compile("(-?\\d+) (year|month|day)|(-?)(\\d+):(\\d+):([\\d.]+)");

    /** Parses the engine's text, such as {@code 1 year 2 days -00:00:03.5}. */
    static IntervalValue parse(String text) {
        int months = 0;
        int days = 0;
        long micros = 0;
        for (Matcher part = ENGINE_PART.matcher(text); part.find(); ) {
            if (part.group(1) == null) {
                long minutes = Long.parseLong(part.group(4)) * 60 + Long.parseLong(part.group(5));
                micros = (minutes * 60_000_000
                                + new BigDecimal(part.group(6))
                                        .movePointRight(6)
                                        .longValue())
                        * (part.group(3).isEmpty() ? 1 : -1);
            } else if (part.group(2).equals("day")) {
                days = Integer.parseInt(part.group(1));
            } else {
                months += Integer.parseInt(part.group(1)) * (part.group(2).equals("year") ? 12 : 1);
            }
        }
        return new IntervalValue(months, days, micros);
    }

    String toEngineText() {
        return months + " months " + days + " days " + micros + " microseconds";
    }

    /** The text for {@code IntervalStyle = postgres}, in which a positive field after a negative one has a plus sign. */
    String toPostgresText() {
        StringJoiner text = new StringJoiner(" ");
        boolean isAfterNegative = false;
        for (Map.Entry<String, Integer> field :
                List.of(Map.entry("year", months / 12), Map.entry("mon", months % 12), Map.entry("day", days))) {
            int count = field.getValue();
            if (count != 0) {
                text.add((isAfterNegative && count > 0 ? "+" : "") + count + " " + field.getKey()
                        + (count == 1 ? "" : "s"));
                isAfterNegative = count < 0;
            }
        }
        if (micros != 0 || text.length() == 0) {
            text.add((micros < 0 ? "-" : isAfterNegative ? "+" : "") + TextFormat.formatTime(Math.abs(micros)));
        }
        return text.toString();
    }
}
