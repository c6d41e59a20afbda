package dev.freshet.query.iceberg;

import dev.freshet.engine.parquet.StatisticsTimeParser;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.Times;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Converts an object's statistics to Iceberg metrics. Readers skip files and compute {@code count}, {@code min} and
 * {@code max} from them, so an inexact bound is omitted.
 */
final class ObjectMetrics {
    private ObjectMetrics() {}

    static Metrics of(IcebergTableVersion table, DataObject object) {
        Map<Integer, Long> values = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, ByteBuffer> lower = new HashMap<>();
        Map<Integer, ByteBuffer> upper = new HashMap<>();
        for (Column column : table.columns()) {
            // The bounds of a widened column have its stored type, as in Iceberg's own tables.
            String storedType =
                    table.findStoredColumn(object, column).orElse(column).type();
            IcebergTypes.toPrimitiveType(storedType).ifPresent(type -> {
                DataObject.ColumnStatistics statistics = object.statistics()
                        .getOrDefault(
                                column.id(),
                                new DataObject.ColumnStatistics(Optional.empty(), Optional.empty(), object.rows()));
                values.put(column.id(), object.rows());
                nulls.put(column.id(), statistics.nullCount());
                statistics.min().flatMap(min -> encodeBound(type, min)).ifPresent(min -> lower.put(column.id(), min));
                statistics.max().flatMap(max -> encodeBound(type, max)).ifPresent(max -> upper.put(column.id(), max));
            });
        }
        return new Metrics(object.rows(), null, values, nulls, null, lower, upper);
    }

    private static Optional<ByteBuffer> encodeBound(Type type, String boundText) {
        Optional<?> value = switch (type.typeId()) {
            case INTEGER -> Optional.of(Integer.valueOf(boundText));
            case LONG -> Optional.of(Long.valueOf(boundText));
            case DECIMAL -> Optional.of(new BigDecimal(boundText));
            case FLOAT ->
                Optional.of(boundText).filter(ObjectMetrics::isFiniteNonZero).map(Float::valueOf);
            case DOUBLE ->
                Optional.of(boundText).filter(ObjectMetrics::isFiniteNonZero).map(Double::valueOf);
            case STRING -> Optional.of(boundText);
            case DATE -> StatisticsTimeParser.parse(boundText).map(DateTimeUtil::daysFromInstant);
            case TIMESTAMP -> StatisticsTimeParser.parse(boundText).map(Times::toMicros);
            default -> Optional.empty();
        };
        return value.map(present -> Conversions.toByteBuffer(type, present));
    }

    /** Zero is excluded because Iceberg orders -0.0 below 0.0, and the engine's bound may be either. */
    private static boolean isFiniteNonZero(String boundText) {
        return !boundText.endsWith("inf") && Double.parseDouble(boundText) != 0;
    }
}
