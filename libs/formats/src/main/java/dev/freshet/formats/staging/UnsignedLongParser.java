package dev.freshet.formats.staging;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.SchemaElement;

/** Parses digits to an unsigned 64-bit integer. */
final class UnsignedLongParser extends ValueParser {
    private static final byte[] MAX_VALUE = Long.toUnsignedString(-1).getBytes(StandardCharsets.US_ASCII);

    @Override
    long parse(byte[] bytes, int start, int end) {
        int length = end - start;
        if (length == 0
                || length > MAX_VALUE.length
                || (length == MAX_VALUE.length && Arrays.compare(bytes, start, end, MAX_VALUE, 0, length) > 0)) {
            return NOT_PARSED;
        }
        long value = 0;
        for (int i = start; i < end; i++) {
            if (bytes[i] < '0' || bytes[i] > '9') {
                return NOT_PARSED;
            }
            value = 10 * value + (bytes[i] - '0');
        }
        return value;
    }

    @Override
    SchemaElement createSchema(String name) {
        return createLongSchema(ConvertedType.UINT_64).setName(name);
    }
}
