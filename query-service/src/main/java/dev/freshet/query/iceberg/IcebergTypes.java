package dev.freshet.query.iceberg;

import dev.freshet.engine.parquet.ParquetField;
import dev.freshet.engine.parquet.ParquetTypeMapping;
import dev.freshet.model.schema.Column;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * Maps column types to Iceberg types. A type is mapped only if its Parquet encoding equals Iceberg's, because readers
 * skip row groups by comparing encoded values: that excludes milliseconds and unsigned integers. UUID is excluded
 * because Iceberg's Java reader compares it as signed, and TIME because Spark has no such type.
 */
final class IcebergTypes {
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");

    /** In order of increasing range. */
    private static final List<String> INTEGER_TYPES = List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT");

    private IcebergTypes() {}

    static Optional<Type> of(Column column) {
        return of(ParquetField.of(column));
    }

    /** Whether reading values of type {@code stored} as type {@code expected} gives the same result as a cast. */
    static boolean isReadableAs(Column stored, Column expected) {
        if (stored.type().equals(expected.type())) {
            return true;
        }
        if (INTEGER_TYPES.contains(stored.type())) {
            return INTEGER_TYPES.indexOf(stored.type()) < INTEGER_TYPES.indexOf(expected.type());
        }
        Optional<Type.PrimitiveType> to = toPrimitiveType(expected.type());
        return toPrimitiveType(stored.type())
                .filter(from -> to.isPresent() && TypeUtil.isPromotionAllowed(from, to.get()))
                .filter(from -> expected.type().matches("DOUBLE|VARCHAR|DECIMAL.*"))
                .isPresent();
    }

    private static Optional<Type> of(ParquetField field) {
        List<Types.NestedField> parts = field.children().stream()
                .flatMap(
                        part -> of(part).map(type -> Types.NestedField.optional(part.id(), part.name(), type)).stream())
                .toList();
        if (parts.size() < field.children().size()) {
            return Optional.empty();
        }
        return switch (field.shape()) {
            case LEAF -> toPrimitiveType(field.type()).map(Type.class::cast);
            case STRUCT -> Optional.of(Types.StructType.of(parts));
            case LIST ->
                Optional.of(Types.ListType.ofOptional(
                        parts.get(0).fieldId(), parts.get(0).type()));
            case MAP ->
                Optional.of(Types.MapType.ofOptional(
                        parts.get(0).fieldId(),
                        parts.get(1).fieldId(),
                        parts.get(0).type(),
                        parts.get(1).type()));
        };
    }

    static Optional<Type.PrimitiveType> toPrimitiveType(String type) {
        String stored = ParquetTypeMapping.toStorageType(type);
        Matcher decimal = DECIMAL.matcher(stored);
        if (decimal.matches()) {
            return Optional.of(
                    Types.DecimalType.of(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))));
        }
        if (stored.startsWith("ENUM(") && stored.endsWith(")")) {
            return Optional.of(Types.StringType.get());
        }
        return Optional.ofNullable(
                switch (stored) {
                    case "BOOLEAN" -> Types.BooleanType.get();
                    case "TINYINT", "SMALLINT", "INTEGER" -> Types.IntegerType.get();
                    case "BIGINT" -> Types.LongType.get();
                    case "FLOAT" -> Types.FloatType.get();
                    case "DOUBLE" -> Types.DoubleType.get();
                    case "VARCHAR", "JSON" -> Types.StringType.get();
                    case "BLOB" -> Types.BinaryType.get();
                    case "DATE" -> Types.DateType.get();
                    case "TIMESTAMP", "TIMESTAMP_S" -> Types.TimestampType.withoutZone();
                    case "TIMESTAMP WITH TIME ZONE" -> Types.TimestampType.withZone();
                    default -> null;
                });
    }
}
