package dev.freshet.query.postgres;

import dev.freshet.query.dialect.ArrayLiterals;
import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.dialect.PostgresType;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the parameters of a Bind message to values that the engine casts to the parameter's type without loss. */
final class ParameterDecoder {
    /** PostgreSQL ignores the offset of a value without a time zone, and drivers rely on that. */
    private static final Pattern IGNORED_OFFSET =
            Pattern.compile("(?:(?<=:\\d\\d|\\.\\d{1,9}) ?| )[+-]\\d\\d?(?::?\\d\\d){0,2}(?=(?: BC)?$)");

    private static final int MAX_DECIMAL_DIGITS = 38;

    private ParameterDecoder() {}

    static Object decode(PostgresColumnType type, ByteBuffer field, boolean isBinary, int number) {
        try {
            if (!type.isArray()) {
                return parse(
                        type.element(),
                        isBinary
                                ? BinaryFormat.decodeToText(type.element(), field)
                                : FrontendMessage.decodeUtf8(field));
            }
            List<@Nullable String> texts = isBinary
                    ? BinaryFormat.decodeArrayToText(type.element(), field)
                    : ArrayLiterals.parse(FrontendMessage.decodeUtf8(field)).orElseThrow(IllegalArgumentException::new);
            List<@Nullable String> elements = new ArrayList<>();
            texts.forEach(text -> elements.add(
                    text == null ? null : parse(type.element(), text).toString()));
            return elements;
        } catch (IllegalArgumentException
                | IndexOutOfBoundsException
                | BufferUnderflowException
                | ArithmeticException
                | java.time.DateTimeException e) {
            throw new PostgresException(
                    isBinary
                            ? PostgresException.INVALID_BINARY_REPRESENTATION
                            : PostgresException.INVALID_TEXT_REPRESENTATION,
                    "Parameter $" + number + " is not a valid " + type.element().getSqlName()
                            + (type.isArray() ? "[]." : "."));
        }
    }

    /** Returns the engine type to cast a decoded value to. A numeric keeps its own precision and scale. */
    static String getCastType(PostgresColumnType type, @Nullable Object value) {
        return value instanceof BigDecimal number
                ? "DECIMAL(" + Math.max(number.precision(), number.scale()) + "," + number.scale() + ")"
                : type.toEngineType();
    }

    private static Object parse(PostgresType type, String text) {
        return switch (type) {
            case INT2, INT4, INT8, OID -> Long.valueOf(text.strip());
            case NUMERIC -> parseNumeric(text.strip());
            case BOOL -> text.equalsIgnoreCase("on") ? "true" : text.equalsIgnoreCase("off") ? "false" : text;
            case BYTEA ->
                text.startsWith("\\x")
                        ? HexFormat.of()
                                .withPrefix("\\x")
                                .formatHex(HexFormat.of().parseHex(text.substring(2)))
                        : text;
            case DATE, TIME, TIMESTAMP -> moveEra(IGNORED_OFFSET.matcher(text).replaceFirst(""));
            case TIMESTAMPTZ -> moveEra(text);
            default -> text;
        };
    }

    private static BigDecimal parseNumeric(String text) {
        BigDecimal number = new BigDecimal(text.length() > 10 * MAX_DECIMAL_DIGITS ? "" : text);
        if (Math.max(0, (long) number.precision() - number.scale()) + Math.max(0, number.scale())
                > MAX_DECIMAL_DIGITS) {
            throw new IllegalArgumentException();
        }
        return number.setScale(Math.max(0, number.scale()));
    }

    /** The engine expects the era after the date. */
    private static String moveEra(String text) {
        return text.endsWith(" BC") ? text.replaceFirst("^(\\S+)(.*) BC$", "$1 (BC)$2") : text;
    }
}
