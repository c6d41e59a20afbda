package dev.freshet.formats.staging;

import dev.freshet.formats.conversion.TimeConverter;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * The fast path of conversion: parses the canonical forms of a column's type to eight bytes. It never rejects a value.
 * What it does not parse is staged as text, which the SQL conversion then reads or rejects. Not thread-safe.
 */
abstract class ValueParser {
    static final long NOT_PARSED = Long.MIN_VALUE;

    private static final Pattern DECIMAL_TYPE = Pattern.compile("DECIMAL\\((\\d|1[0-8]),(\\d+)\\)");

    /** Returns the value as Parquet stores it, or {@link #NOT_PARSED}. */
    abstract long parse(byte[] bytes, int start, int end);

    /** Returns the Parquet column of the parsed values. */
    abstract SchemaElement createSchema(String name);

    /** Returns empty if the column's type or format has no fast path. */
    static Optional<ValueParser> of(Feed feed, FeedColumn column) {
        if (column.expr().isPresent()) {
            return Optional.empty();
        }
        byte decimalMark = (byte) feed.csv().decimal().orElse(".").charAt(0);
        Matcher decimal = DECIMAL_TYPE.matcher(column.type());
        if (decimal.matches()) {
            int precision = Integer.parseInt(decimal.group(1));
            int scale = Integer.parseInt(decimal.group(2));
            long max = FixedPointParser.getPowerOfTen(precision) - 1;
            return Optional.of(new FixedPointParser(
                    scale,
                    -max,
                    max,
                    decimalMark,
                    createLongSchema(ConvertedType.DECIMAL)
                            .setPrecision(precision)
                            .setScale(scale)));
        }
        return switch (column.type()) {
            case "INTEGER" ->
                Optional.of(new FixedPointParser(
                        0, Integer.MIN_VALUE, Integer.MAX_VALUE, decimalMark, createLongSchema(ConvertedType.INT_64)));
            case "BIGINT" ->
                Optional.of(new FixedPointParser(
                        0, -Long.MAX_VALUE, Long.MAX_VALUE, decimalMark, createLongSchema(ConvertedType.INT_64)));
            case "UBIGINT" -> Optional.of(new UnsignedLongParser());
            case "DOUBLE" -> Optional.of(new DoubleParser(decimalMark));
            case "DATE", "TIMESTAMP" -> ofTime(column, feed.timezone());
            default -> Optional.empty();
        };
    }

    static SchemaElement createLongSchema(ConvertedType type) {
        return new SchemaElement().setType(Type.INT64).setConverted_type(type);
    }

    /** Only the first format has a fast path, because a later one applies only if those before it do not. */
    private static Optional<ValueParser> ofTime(FeedColumn column, ZoneId zone) {
        String format = column.formats().isEmpty()
                ? TimeConverter.ISO
                : column.formats().get(0);
        if (format.equals(TimeConverter.ISO)) {
            return Optional.of(new IsoTimeParser(zone, column.type().equals("DATE")));
        }
        return Optional.ofNullable(TimeConverter.EPOCH_SCALES.get(format)).map(EpochParser::new);
    }
}
