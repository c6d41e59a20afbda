package dev.freshet.query.postgres;

import dev.freshet.engine.result.JsonValues;
import dev.freshet.query.dialect.PostgresType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes values in PostgreSQL's binary format. */
final class BinaryFormat {
    /** PostgreSQL counts from 2000-01-01. */
    private static final int EPOCH_DAYS = 10_957;

    private static final long EPOCH_MICROS = EPOCH_DAYS * 86_400 * TextFormat.MICROS_PER_SECOND;
    private static final int NUMERIC_NEGATIVE = 0x4000;
    private static final int NUMERIC_BASE_DIGITS = 4;

    /** Bounds the cost of decoding; the engine's decimals have 38 digits. */
    private static final int MAX_NUMERIC_GROUPS = 250;

    private BinaryFormat() {}

    /** {@code value} is one that {@link ValueSink#writeObject} receives. */
    static void encode(PostgresType type, Object value, MessageBuffer out) {
        if (type != PostgresType.JSON && value instanceof List<?> elements) {
            encodeArray(type, elements, out);
            return;
        }
        switch (type) {
            case BOOL -> out.putByte((Boolean) value ? 1 : 0);
            case INT2 -> out.putShort(((Number) value).intValue());
            case INT4 -> out.putInt(((Number) value).intValue());
            case INT8 -> out.putLong(((Number) value).longValue());
            case FLOAT4 -> out.putInt(Float.floatToRawIntBits((Float) value));
            case FLOAT8 -> out.putLong(Double.doubleToRawLongBits((Double) value));
            case NUMERIC -> encodeNumeric(new BigDecimal(value.toString()), out);
            case BYTEA -> out.putBytes((byte[]) value);
            case DATE -> {
                long days = ((LocalDate) value).toEpochDay();
                out.putInt(
                        days == Integer.MAX_VALUE
                                ? Integer.MAX_VALUE
                                : days == -Integer.MAX_VALUE ? Integer.MIN_VALUE : (int) (days - EPOCH_DAYS));
            }
            case TIME -> out.putLong(((LocalTime) value).toNanoOfDay() / 1000);
            case TIMETZ ->
                out.putLong(((OffsetTime) value).toLocalTime().toNanoOfDay() / 1000)
                        .putInt(-((OffsetTime) value).getOffset().getTotalSeconds());
            case TIMESTAMP, TIMESTAMPTZ -> encodeTimestamp(TextFormat.toMicros((Instant) value), out);
            case INTERVAL -> {
                IntervalValue interval = IntervalValue.parse(value.toString());
                out.putLong(interval.micros()).putInt(interval.days()).putInt(interval.months());
            }
            case UUID ->
                out.putLong(((UUID) value).getMostSignificantBits()).putLong(((UUID) value).getLeastSignificantBits());
            default -> out.putText(JsonValues.toText(value));
        }
    }

    static void encodeTimestamp(long micros, MessageBuffer out) {
        out.putLong(
                micros == Long.MAX_VALUE ? micros : micros == -Long.MAX_VALUE ? Long.MIN_VALUE : micros - EPOCH_MICROS);
    }

    /** Returns text that {@link ParameterDecoder} reads as the same value. Throws a runtime exception for malformed input. */
    static String decodeToText(PostgresType type, ByteBuffer in) {
        if (type.getLength() > 0 && type != PostgresType.NAME && in.remaining() != type.getLength()) {
            throw new IllegalArgumentException();
        }
        return switch (type) {
            case BOOL -> Boolean.toString(in.get() != 0);
            case INT2 -> Short.toString(in.getShort());
            case INT4 -> Integer.toString(in.getInt());
            case OID -> Integer.toUnsignedString(in.getInt());
            case INT8 -> Long.toString(in.getLong());
            case FLOAT4 -> Float.toString(in.getFloat());
            case FLOAT8 -> Double.toString(in.getDouble());
            case NUMERIC -> decodeNumeric(in).toPlainString();
            case BYTEA ->
                "\\x"
                        + HexFormat.of()
                                .formatHex(in.array(), in.arrayOffset() + in.position(), in.arrayOffset() + in.limit());
            case DATE -> {
                int days = in.getInt();
                long epochDay = days == Integer.MAX_VALUE
                        ? days
                        : days == Integer.MIN_VALUE ? -Integer.MAX_VALUE : (long) days + EPOCH_DAYS;
                yield TextFormat.format(type, LocalDate.ofEpochDay(epochDay), ZoneOffset.UTC);
            }
            case TIME -> TextFormat.formatTime(in.getLong());
            case TIMETZ ->
                TextFormat.format(
                        type,
                        OffsetTime.of(
                                LocalTime.ofNanoOfDay(in.getLong() * 1000), ZoneOffset.ofTotalSeconds(-in.getInt())),
                        ZoneOffset.UTC);
            case TIMESTAMP, TIMESTAMPTZ -> {
                long micros = in.getLong();
                yield TextFormat.formatTimestamp(
                        type,
                        micros == Long.MAX_VALUE
                                ? micros
                                : micros == Long.MIN_VALUE ? -Long.MAX_VALUE : Math.addExact(micros, EPOCH_MICROS),
                        ZoneOffset.UTC);
            }
            case INTERVAL ->
                new IntervalValue(in.getInt(in.position() + 12), in.getInt(in.position() + 8), in.getLong())
                        .toEngineText();
            case UUID -> new UUID(in.getLong(), in.getLong()).toString();
            default -> FrontendMessage.decodeUtf8(in);
        };
    }

    static List<@Nullable String> decodeArrayToText(PostgresType type, ByteBuffer in) {
        FrontendMessage array = new FrontendMessage(FrontendMessage.UNTYPED, in);
        int dimensionCount = array.readInt();
        List<@Nullable String> elements = new ArrayList<>();
        if (dimensionCount > 1) {
            throw new IllegalArgumentException();
        }
        if (dimensionCount == 1) {
            // The header also holds a flag for NULLs, the element type and the lower bound.
            int elementCount = in.getInt(in.position() + 2 * Integer.BYTES);
            in.position(in.position() + 4 * Integer.BYTES);
            for (int i = 0; i < elementCount; i++) {
                elements.add(array.readField()
                        .map(field -> decodeToText(type, field))
                        .orElse(null));
            }
        }
        return elements;
    }

    private static void encodeArray(PostgresType type, List<?> elements, MessageBuffer out) {
        out.putInt(elements.isEmpty() ? 0 : 1)
                .putInt(elements.stream().anyMatch(Objects::isNull) ? 1 : 0)
                .putInt(type.getOid());
        if (!elements.isEmpty()) {
            out.putInt(elements.size()).putInt(1);
        }
        for (Object element : elements) {
            if (element == null) {
                out.putInt(-1);
            } else {
                int start = out.beginField();
                encode(type, element, out);
                out.endField(start);
            }
        }
    }

    /** A numeric is a list of base-10000 digits, the weight of the first one, a sign and a display scale. */
    private static void encodeNumeric(BigDecimal number, MessageBuffer out) {
        int scale = Math.max(0, number.scale());
        int fractionGroupCount = (scale + NUMERIC_BASE_DIGITS - 1) / NUMERIC_BASE_DIGITS;
        String unscaled = number.abs()
                .movePointRight(fractionGroupCount * NUMERIC_BASE_DIGITS)
                .toBigInteger()
                .toString();
        String digits = "0".repeat(Math.floorMod(-unscaled.length(), NUMERIC_BASE_DIGITS)) + unscaled;
        int groupCount = digits.length() / NUMERIC_BASE_DIGITS;
        int weight = number.signum() == 0 ? 0 : groupCount - fractionGroupCount - 1;
        while (groupCount > 0 && digits.startsWith("0000", (groupCount - 1) * NUMERIC_BASE_DIGITS)) {
            groupCount--;
        }
        out.putShort(groupCount)
                .putShort(weight)
                .putShort(number.signum() < 0 ? NUMERIC_NEGATIVE : 0)
                .putShort(scale);
        for (int i = 0; i < groupCount; i++) {
            out.putShort(Integer.parseInt(digits, i * NUMERIC_BASE_DIGITS, (i + 1) * NUMERIC_BASE_DIGITS, 10));
        }
    }

    private static BigDecimal decodeNumeric(ByteBuffer in) {
        int groupCount = in.getShort();
        int weight = in.getShort();
        int sign = in.getShort();
        int scale = in.getShort();
        if ((sign != 0 && sign != NUMERIC_NEGATIVE)
                || Math.max(Math.max(groupCount, Math.abs(weight)), Math.abs(scale) / NUMERIC_BASE_DIGITS)
                        > MAX_NUMERIC_GROUPS) {
            throw new IllegalArgumentException();
        }
        BigDecimal number = BigDecimal.ZERO;
        for (int i = 0; i < groupCount; i++) {
            number = number.add(BigDecimal.valueOf(in.getShort(), (i - weight) * NUMERIC_BASE_DIGITS));
        }
        return (sign == 0 ? number : number.negate()).setScale(scale, java.math.RoundingMode.DOWN);
    }
}
