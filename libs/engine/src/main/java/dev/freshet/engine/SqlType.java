package dev.freshet.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A SQL type, parsed from the text that the engine writes for it in {@code DESCRIBE}.
 *
 * @param sql the engine's text, which is valid in a cast; empty for {@link #UNKNOWN}
 * @param members the element of a list or array, the fields of a struct or union, or the key and value of a map
 */
public record SqlType(Kind kind, String sql, List<Member> members) {
    /** The family of a type. */
    public enum Kind {
        BOOLEAN,
        /** Any signed or unsigned integer type, up to 128 bits. */
        INTEGER,
        DECIMAL,
        FLOAT,
        DOUBLE,
        VARCHAR,
        DATE,
        TIMESTAMP,
        TIMESTAMPTZ,
        INTERVAL,
        LIST,
        ARRAY,
        STRUCT,
        MAP,
        UNION,
        /** The type of a bare NULL, which converts to any other. */
        NULL,
        /** A type without members that no other constant describes, such as UUID or an enum. */
        OTHER,
        UNKNOWN
    }

    /** A named part of a nested type. */
    public record Member(String name, SqlType type) {}

    private static final Pattern INTEGER = Pattern.compile("U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)");
    private static final Pattern FIELD = Pattern.compile("(?:\"((?:[^\"]|\"\")++)\"|(\\w+)) (.+)", Pattern.DOTALL);

    /** The type of a value whose type has not been determined. */
    public static final SqlType UNKNOWN = parse("");

    public static final SqlType NULL = parse("\"NULL\"");
    public static final SqlType BOOLEAN = parse("BOOLEAN");
    public static final SqlType BIGINT = parse("BIGINT");
    public static final SqlType DOUBLE = parse("DOUBLE");
    public static final SqlType VARCHAR = parse("VARCHAR");
    public static final SqlType DATE = parse("DATE");
    public static final SqlType TIMESTAMP = parse("TIMESTAMP");
    public static final SqlType TIMESTAMPTZ = parse("TIMESTAMP WITH TIME ZONE");

    /** Parses the engine's text of a type. Text that is not recognised gives {@link Kind#OTHER}. */
    public static SqlType parse(String sql) {
        if (sql.endsWith("]")) {
            Member element = new Member("element", parse(sql.substring(0, sql.lastIndexOf('['))));
            return new SqlType(sql.endsWith("[]") ? Kind.LIST : Kind.ARRAY, sql, List.of(element));
        }
        if (sql.startsWith("MAP(")) {
            List<String> arguments = splitArguments(sql);
            return new SqlType(
                    Kind.MAP,
                    sql,
                    List.of(new Member("key", parse(arguments.get(0))), new Member("value", parse(arguments.get(1)))));
        }
        if (sql.startsWith("STRUCT(") || sql.startsWith("UNION(") || sql.startsWith("TUPLE(")) {
            boolean isUnnamed = sql.startsWith("TUPLE(");
            List<Member> fields = splitArguments(sql).stream()
                    .map(field -> isUnnamed ? new Member("", parse(field)) : parseField(field))
                    .toList();
            return new SqlType(sql.startsWith("UNION(") ? Kind.UNION : Kind.STRUCT, sql, fields);
        }
        return new SqlType(parseScalarKind(sql), sql, List.of());
    }

    public boolean isKnown() {
        return kind != Kind.UNKNOWN;
    }

    /** Whether it is DATE, TIMESTAMP or TIMESTAMPTZ: the types that a time column may have. */
    public boolean isTime() {
        return kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
    }

    public boolean isNumeric() {
        return isExactNumeric() || kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    /** Whether it is an integer or decimal type, in which subtraction undoes addition. */
    public boolean isExactNumeric() {
        return kind == Kind.INTEGER || kind == Kind.DECIMAL;
    }

    /** The number of digits after the decimal point of a DECIMAL; 0 for any other type. */
    public int getScale() {
        return kind == Kind.DECIMAL ? Integer.parseInt(splitArguments(sql).get(1)) : 0;
    }

    @Override
    public String toString() {
        return sql;
    }

    private static Kind parseScalarKind(String sql) {
        return switch (sql) {
            case "" -> Kind.UNKNOWN;
            case "\"NULL\"" -> Kind.NULL;
            case "BOOLEAN", "FLOAT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP", "INTERVAL" -> Kind.valueOf(sql);
            case "TIMESTAMP WITH TIME ZONE" -> Kind.TIMESTAMPTZ;
            default ->
                sql.startsWith("DECIMAL(") ? Kind.DECIMAL : INTEGER.matcher(sql).matches() ? Kind.INTEGER : Kind.OTHER;
        };
    }

    /** A field without a name, as in the type of {@code row(1, 2)}, gets the empty name. */
    private static Member parseField(String text) {
        Matcher field = FIELD.matcher(text);
        if (!field.matches() || field.group(3).startsWith("WITH TIME ZONE")) {
            return new Member("", parse(text));
        }
        return new Member(
                field.group(1) == null ? field.group(2) : field.group(1).replace("\"\"", "\""), parse(field.group(3)));
    }

    /** The text between the outermost parentheses, split at the commas outside quotes and nested parentheses. */
    private static List<String> splitArguments(String sql) {
        List<String> arguments = new ArrayList<>();
        int start = sql.indexOf('(') + 1;
        int depth = 0;
        int index = start;
        while (index < sql.length() - 1) {
            char next = sql.charAt(index++);
            if (next == '"' || next == '\'') {
                index = Math.max(index, sql.indexOf(next, index) + 1);
            } else if (next == '(' || next == ')') {
                depth += next == '(' ? 1 : -1;
            } else if (next == ',' && depth == 0) {
                arguments.add(sql.substring(start, index - 1).strip());
                start = index;
            }
        }
        arguments.add(sql.substring(start, sql.length() - 1).strip());
        return arguments;
    }
}
