package dev.freshet.ingest.topic;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Converts the numeric and binary encodings of Avro's, Kafka Connect's and Debezium's logical types to text that columns read. */
final class LogicalTypes {
    static final String MICRO_TIMESTAMP = "io.debezium.time.MicroTimestamp";
    static final String VARIABLE_DECIMAL = "io.debezium.data.VariableScaleDecimal";
    static final String DATE = "date";
    static final String DECIMAL = "decimal";

    /** Bounds the length of a decimal's text, since its scale may come from the record. */
    private static final int MAX_DECIMAL_DIGITS = 1_000;

    private LogicalTypes() {}

    /**
     * Returns {@code value} itself if {@code typeName} is unknown or does not apply to it.
     *
     * @param scale of a decimal, whose unscaled bytes are Base64 text
     */
    static JsonNode convertValue(String typeName, int scale, JsonNode value) throws PoisonRecordException {
        try {
            String text = value.isIntegralNumber() && value.canConvertToLong()
                    ? formatNumber(typeName, value.asLong())
                    : formatBytes(typeName, scale, value);
            return text == null ? value : TextNode.valueOf(text);
        } catch (DateTimeException | ArithmeticException | IllegalArgumentException e) {
            throw new PoisonRecordException(
                    "Value " + Ascii.truncate(value.toString(), 100, "...") + " is not a valid " + typeName + ".");
        }
    }

    /** Timestamps without a zone get no offset, so that the table's {@code timezone} applies. */
    private static @Nullable String formatNumber(String typeName, long number) {
        return switch (typeName) {
            case DATE, "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" ->
                LocalDate.ofEpochDay(number).toString();
            case "timestamp-millis" -> Instant.ofEpochMilli(number).toString();
            case "timestamp-micros" ->
                Instant.EPOCH.plus(number, ChronoUnit.MICROS).toString();
            case "timestamp-nanos" ->
                Instant.EPOCH.plusNanos(number).truncatedTo(ChronoUnit.MICROS).toString();
            case "local-timestamp-millis", "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" ->
                formatLocalTimestamp(number, ChronoUnit.MILLIS);
            case "local-timestamp-micros", MICRO_TIMESTAMP -> formatLocalTimestamp(number, ChronoUnit.MICROS);
            case "local-timestamp-nanos", "io.debezium.time.NanoTimestamp" ->
                formatLocalTimestamp(number, ChronoUnit.NANOS);
            case "time-millis", "io.debezium.time.Time", "org.apache.kafka.connect.data.Time" ->
                formatTime(Duration.ofMillis(number));
            case "time-micros", "io.debezium.time.MicroTime" -> formatTime(Duration.of(number, ChronoUnit.MICROS));
            case "io.debezium.time.NanoTime" -> formatTime(Duration.ofNanos(number));
            default -> null;
        };
    }

    private static @Nullable String formatBytes(String typeName, int scale, JsonNode value) {
        return switch (typeName) {
            case DECIMAL, "org.apache.kafka.connect.data.Decimal" ->
                value.isTextual() ? formatDecimal(value.asText(), scale) : null;
            case VARIABLE_DECIMAL ->
                value.isObject()
                        ? formatDecimal(
                                value.path("value").asText(),
                                value.path("scale").asInt())
                        : null;
            default -> null;
        };
    }

    private static String formatDecimal(String base64, int scale) {
        if (base64.length() > MAX_DECIMAL_DIGITS || Math.abs((long) scale) > MAX_DECIMAL_DIGITS) {
            throw new ArithmeticException("Too many digits");
        }
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale).toPlainString();
    }

    private static String formatLocalTimestamp(long number, ChronoUnit unit) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                Instant.EPOCH.plus(number, unit).truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC));
    }

    /** PostgreSQL allows 24:00:00, and MySQL any length of either sign. */
    private static String formatTime(Duration time) {
        Duration length = time.abs();
        String fraction = BigDecimal.valueOf(length.toNanosPart(), 9)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
        return String.format(
                Locale.ROOT,
                "%s%02d:%02d:%02d%s",
                time.isNegative() ? "-" : "",
                length.toHours(),
                length.toMinutesPart(),
                length.toSecondsPart(),
                fraction);
    }
}
