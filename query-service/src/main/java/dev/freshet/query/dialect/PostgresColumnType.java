package dev.freshet.query.dialect;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A {@link PostgresType}, or a one-dimensional array of one.
 *
 * @param modifier PostgreSQL's encoding of a numeric's precision and scale, or -1
 */
public record PostgresColumnType(PostgresType element, boolean isArray, int modifier) {
    private static final Pattern LIST = Pattern.compile("(.*)\\[\\d*]", Pattern.DOTALL);
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");

    /** Structs, maps and nested lists are {@code json}, and other types that PostgreSQL lacks are {@code text}. */
    public static PostgresColumnType fromEngineType(String type) {
        Matcher list = LIST.matcher(type);
        if (list.matches()) {
            PostgresColumnType element = fromEngineType(list.group(1));
            return element.isArray || element.element == PostgresType.JSON
                    ? new PostgresColumnType(PostgresType.JSON, false, -1)
                    : new PostgresColumnType(element.element, true, element.modifier);
        }
        Matcher decimal = DECIMAL.matcher(type);
        if (decimal.matches()) {
            return new PostgresColumnType(
                    PostgresType.NUMERIC,
                    false,
                    (Integer.parseInt(decimal.group(1)) << 16) + Integer.parseInt(decimal.group(2)) + 4);
        }
        PostgresType element = switch (type.replaceFirst("(?s)\\(.*", "")) {
            case "TINYINT", "UTINYINT" -> PostgresType.INT2;
            case "USMALLINT" -> PostgresType.INT4;
            case "UINTEGER" -> PostgresType.INT8;
            case "UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM" -> PostgresType.NUMERIC;
            case "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> PostgresType.TIMESTAMP;
            case "STRUCT", "MAP" -> PostgresType.JSON;
            default ->
                Stream.of(PostgresType.values())
                        .filter(candidate -> candidate.getEngineType().equals(type))
                        .findFirst()
                        .orElse(PostgresType.TEXT);
        };
        return new PostgresColumnType(element, false, -1);
    }

    public static Optional<PostgresColumnType> findByOid(int oid) {
        return Stream.of(PostgresType.values())
                .filter(type -> type.getOid() == oid || type.getArrayOid() == oid)
                .findFirst()
                .map(type -> new PostgresColumnType(type, type.getOid() != oid, -1));
    }

    public int getOid() {
        return isArray ? element.getArrayOid() : element.getOid();
    }

    public int getLength() {
        return isArray ? -1 : element.getLength();
    }

    public String toEngineType() {
        return element.getEngineType() + (isArray ? "[]" : "");
    }
}
