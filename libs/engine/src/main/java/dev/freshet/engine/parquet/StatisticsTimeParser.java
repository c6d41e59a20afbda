package dev.freshet.engine.parquet;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Parses the times in an object's statistics. */
public final class StatisticsTimeParser {
    private StatisticsTimeParser() {}

    /**
     * The engine writes a date, or a date and a time, with {@code +00} if the type has a zone. Empty for an infinity and
     * outside the years 1 to 9999.
     */
    public static Optional<Instant> parse(String value) {
        String text = value.replace("+00", "");
        try {
            return Optional.of((text.contains(" ")
                            ? LocalDateTime.parse(text.replace(' ', 'T'))
                            : LocalDate.parse(text).atStartOfDay())
                    .toInstant(ZoneOffset.UTC)
                    .truncatedTo(ChronoUnit.MICROS));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
