package dev.freshet.formats.staging;

import dev.freshet.formats.conversion.TimeConverter;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.SchemaElement;

/** Parses a count of seconds, or of a smaller unit, since 1970 to microseconds. */
final class EpochParser extends ValueParser {
    private static final int MICROSECOND_SCALE = 6;

    private final FixedPointParser number;
    private final long unitsPerMicrosecond;

    /** The unit is 10<sup>-scale</sup> seconds. */
    EpochParser(int scale) {
        this.unitsPerMicrosecond = FixedPointParser.getPowerOfTen(Math.max(0, scale - MICROSECOND_SCALE));
        long max = unitsPerMicrosecond > 1 ? Long.MAX_VALUE : TimeConverter.MAX_EPOCH_MICROS;
        this.number = new FixedPointParser(
                Math.max(0, MICROSECOND_SCALE - scale),
                0,
                max,
                (byte) '.',
                createLongSchema(ConvertedType.TIMESTAMP_MICROS));
    }

    @Override
    long parse(byte[] bytes, int start, int end) {
        long value = number.parse(bytes, start, end);
        return value == NOT_PARSED || unitsPerMicrosecond == 1 ? value : value / unitsPerMicrosecond;
    }

    @Override
    SchemaElement createSchema(String name) {
        return number.createSchema(name);
    }
}
