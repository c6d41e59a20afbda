package dev.freshet.query.postgres;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.freshet.engine.result.JsonValues;
import dev.freshet.query.dialect.PostgresType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Formats the values of a result as PostgreSQL's text format does. */
final class TextFormat {
    static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
    private static final Pattern NEEDS_ARRAY_QUOTES = Pattern.compile("[\\s,\"\\\\{}]|\\A(?i:null)?\\z");

    private TextFormat() {}

    /** {@code value} is one that {@link ValueSink#writeObject} receives. */
    static String format(PostgresType type, Object value, ZoneId zone) {
        if (type == PostgresType.JSON) {
            return JsonValues.toText(value);
        }
        if (value instanceof List<?> elements) {
            return formatArray(type, elements, zone);
        }
        if (value instanceof Boolean flag) {
            return flag ? "t" : "f";
        }
        if (value instanceof Double number) {
            return formatFloatingPoint(NumberOutput.toString(number, true), 15);
        }
        if (value instanceof Float number) {
            return formatFloatingPoint(NumberOutput.toString(number, true), 6);
        }
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        if (value instanceof Instant time) {
            return formatTimestamp(type, toMicros(time), zone);
        }
        if (value instanceof LocalDate date) {
            return Math.abs(date.toEpochDay()) == Integer.MAX_VALUE
                    ? formatInfinity(date.toEpochDay())
                    : formatDate(date) + getEra(date);
        }
        if (value instanceof LocalTime time) {
            return formatTime(time.toNanoOfDay() / 1000);
        }
        if (value instanceof OffsetTime time) {
            return formatTime(time.toLocalTime().toNanoOfDay() / 1000) + formatOffset(time.getOffset());
        }
        return type == PostgresType.INTERVAL
                ? IntervalValue.parse(value.toString()).toPostgresText()
                : JsonValues.toText(value);
    }

    static long toMicros(Instant time) {
        return time.getEpochSecond() * MICROS_PER_SECOND + time.getNano() / 1000;
    }

    static String formatTimestamp(PostgresType type, long micros, ZoneId zone) {
        if (Math.abs(micros) == Long.MAX_VALUE) {
            return formatInfinity(micros);
        }
        boolean hasZone = type == PostgresType.TIMESTAMPTZ;
        ZoneOffset offset = hasZone
                ? zone.getRules().getOffset(Instant.ofEpochSecond(Math.floorDiv(micros, MICROS_PER_SECOND)))
                : ZoneOffset.UTC;
        long localMicros = micros + offset.getTotalSeconds() * MICROS_PER_SECOND;
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(localMicros, MICROS_PER_DAY));
        return formatDate(date) + " " + formatTime(Math.floorMod(localMicros, MICROS_PER_DAY))
                + (hasZone ? formatOffset(offset) : "") + getEra(date);
    }

    static String formatTime(long micros) {
        long seconds = micros / MICROS_PER_SECOND;
        String time = pad(seconds / 3600, 2) + ":" + pad(seconds / 60 % 60, 2) + ":" + pad(seconds % 60, 2);
        long fraction = micros % MICROS_PER_SECOND;
        int digitCount = 6;
        for (; fraction != 0 && fraction % 10 == 0; fraction /= 10) {
            digitCount--;
        }
        return fraction == 0 ? time : time + "." + pad(fraction, digitCount);
    }

    private static String formatDate(LocalDate date) {
        return pad(date.getYear() > 0 ? date.getYear() : 1 - date.getYear(), 4) + "-" + pad(date.getMonthValue(), 2)
                + "-" + pad(date.getDayOfMonth(), 2);
    }

    private static String getEra(LocalDate date) {
        return date.getYear() > 0 ? "" : " BC";
    }

    private static String formatOffset(ZoneOffset offset) {
        String id = offset.getTotalSeconds() == 0 ? "+00" : offset.getId();
        return id.endsWith(":00") ? id.substring(0, id.length() - 3) : id;
    }

    private static String formatInfinity(long sign) {
        return sign > 0 ? "infinity" : "-infinity";
    }

    /** Rewrites Java's shortest text with an exponent only if that is below -4 or at least {@code maxPlainExponent}. */
    private static String formatFloatingPoint(String javaText, int maxPlainExponent) {
        int mark = javaText.indexOf('E');
        if (mark < 0 && javaText.indexOf('.') < maxPlainExponent) {
            return javaText.endsWith(".0") ? javaText.substring(0, javaText.length() - 2) : javaText;
        }
        BigDecimal number = new BigDecimal(javaText).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        return exponent >= -4 && exponent < maxPlainExponent
                ? number.toPlainString()
                : number.scaleByPowerOfTen(-exponent).toPlainString()
                        + (exponent < 0 ? "e-" : "e+")
                        + pad(Math.abs(exponent), 2);
    }

    private static String formatArray(PostgresType type, List<?> elements, ZoneId zone) {
        StringJoiner array = new StringJoiner(",", "{", "}");
        for (Object element : elements) {
            String text = element == null ? "NULL" : format(type, element, zone);
            array.add(
                    element != null && NEEDS_ARRAY_QUOTES.matcher(text).find()
                            ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
                            : text);
        }
        return array.toString();
    }

    private static String pad(long number, int width) {
        String digits = Long.toString(number);
        return digits.length() >= width ? digits : "0".repeat(width - digits.length()) + digits;
    }
}
