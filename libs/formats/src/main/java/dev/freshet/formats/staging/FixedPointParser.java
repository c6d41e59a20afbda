package dev.freshet.formats.staging;

import dev.freshet.formats.parser.ByteScanner;
import java.util.stream.LongStream;
import org.apache.parquet.format.SchemaElement;

/** Parses {@code -?digits[.digits]} to an integer count of 10<sup>-scale</sup>, if that is exact and within a range. */
final class FixedPointParser extends ValueParser {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

    /** This many digits fit an unsigned long, so an overflow shows as a negative value. */
    private static final int MAX_DIGIT_COUNT = 19;

    private final int scale;
    private final long min;
    private final long max;
    private final byte decimalMark;
    private final SchemaElement schema;

    FixedPointParser(int scale, long min, long max, byte decimalMark, SchemaElement schema) {
        this.scale = scale;
        this.min = min;
        this.max = max;
        this.decimalMark = decimalMark;
        this.schema = schema;
    }

    static long getPowerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    @Override
    long parse(byte[] bytes, int start, int end) {
        int length = end - start;
        if (scale == 0 && length > 0 && length <= 2 * Long.BYTES && start <= bytes.length - Long.BYTES) {
            long high = length > Long.BYTES ? parseDigits(ByteScanner.readWord(bytes, start), length - Long.BYTES) : 0;
            long low = parseDigits(
                    ByteScanner.readWord(bytes, Math.max(start, end - Long.BYTES)), Math.min(length, Long.BYTES));
            long value = high * 100_000_000 + low;
            if ((high | low) >= 0 && value <= max) {
                return value;
            }
        }
        return parseSignAndFraction(bytes, start, end);
    }

    /** Parses the first {@code count} bytes of a word at once. Returns -1 unless all are digits. */
    private static long parseDigits(long word, int count) {
        long digits = (word ^ 0x3030303030303030L) << (Byte.SIZE * (Long.BYTES - count));
        if (((digits | (digits + 0x7676767676767676L)) & 0x8080808080808080L) != 0) {
            return -1;
        }
        long pairs = (digits * 10 + (digits >>> 8)) & 0x00ff00ff00ff00ffL;
        long quads = (pairs * 100 + (pairs >>> 16)) & 0x0000ffff0000ffffL;
        return (quads * 10_000 + (quads >>> 32)) & 0xffffffffL;
    }

    private long parseSignAndFraction(byte[] bytes, int start, int end) {
        int first = start < end && bytes[start] == '-' ? start + 1 : start;
        int markIndex = end;
        long value = 0;
        for (int i = first; i < end; i++) {
            int digit = bytes[i] - '0';
            if (digit >= 0 && digit <= 9) {
                value = 10 * value + digit;
            } else if (bytes[i] == decimalMark && markIndex == end && i + 1 < end) {
                markIndex = i;
            } else {
                return NOT_PARSED;
            }
        }
        int fractionDigitCount = Math.max(0, end - markIndex - 1);
        if (markIndex == first || fractionDigitCount > scale || markIndex - first + scale > MAX_DIGIT_COUNT) {
            return NOT_PARSED;
        }
        long magnitude = value * POWERS_OF_TEN[scale - fractionDigitCount];
        long signed = first > start ? -magnitude : magnitude;
        return magnitude < 0 || signed < min || signed > max ? NOT_PARSED : signed;
    }

    @Override
    SchemaElement createSchema(String name) {
        return schema.deepCopy().setName(name);
    }
}
