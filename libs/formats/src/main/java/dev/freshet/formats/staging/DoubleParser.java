package dev.freshet.formats.staging;

import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * Parses {@code -?digits[.digits]} with up to 15 digits. The digits and the power of ten are then both exact doubles,
 * so their quotient is correctly rounded.
 */
final class DoubleParser extends ValueParser {
    private static final int MAX_DIGIT_COUNT = 15;

    private final byte decimalMark;

    DoubleParser(byte decimalMark) {
        this.decimalMark = decimalMark;
    }

    @Override
    long parse(byte[] bytes, int start, int end) {
        int first = start < end && bytes[start] == '-' ? start + 1 : start;
        if (first == end || end - first > MAX_DIGIT_COUNT) {
            return NOT_PARSED;
        }
        int fractionDigitCount = 0;
        long digits = 0;
        for (int i = first; i < end; i++) {
            int digit = bytes[i] - '0';
            if (digit >= 0 && digit <= 9) {
                digits = 10 * digits + digit;
            } else if (bytes[i] == decimalMark && fractionDigitCount == 0 && i > first && i + 1 < end) {
                fractionDigitCount = end - i - 1;
            } else {
                return NOT_PARSED;
            }
        }
        double magnitude = (double) digits / (double) FixedPointParser.getPowerOfTen(fractionDigitCount);
        return Double.doubleToRawLongBits(first > start ? -magnitude : magnitude);
    }

    @Override
    SchemaElement createSchema(String name) {
        return new SchemaElement(name).setType(Type.DOUBLE);
    }
}
