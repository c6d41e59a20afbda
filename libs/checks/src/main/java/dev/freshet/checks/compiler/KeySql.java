package dev.freshet.checks.compiler;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** SQL fragments for attributes under the key names of {@link CompiledConstraint#buildUnitsSql}. */
public final class KeySql {
    private KeySql() {}

    public static String getName(int index) {
        return "_k" + index;
    }

    /** The start of a select list: each attribute as a key, with a comma after it. */
    public static String buildSelectPrefix(List<CheckAttribute> keys) {
        return joinIndexed(keys, index -> keys.get(index).sql() + " AS " + getName(index) + ", ", "");
    }

    /** The start of a select list: each key, with a comma after it. */
    static String buildNamePrefix(List<CheckAttribute> keys) {
        return joinIndexed(keys, index -> getName(index) + ", ", "");
    }

    /** A condition that an input row has the keys of a row of {@code units}. NULL equals NULL. */
    public static String buildRowMatch(List<CheckAttribute> keys, String units) {
        return "true"
                + joinIndexed(
                        keys,
                        index -> " AND " + keys.get(index).sql() + " IS NOT DISTINCT FROM " + units + "."
                                + getName(index),
                        "");
    }

    /** A condition that rows of two queries have equal keys. */
    public static String buildKeyMatch(List<CheckAttribute> keys, String one, String other) {
        return "true"
                + joinIndexed(
                        keys,
                        i -> " AND " + one + "." + getName(i) + " IS NOT DISTINCT FROM " + other + "." + getName(i),
                        "");
    }

    /** A non-negative hash of the values. */
    public static String buildHash(List<String> values) {
        return values.isEmpty() ? "0::BIGINT" : "(hash(" + String.join(", ", values) + ") >> 1)::BIGINT";
    }

    public static String joinIndexed(List<?> keys, IntFunction<String> sql, String separator) {
        return IntStream.range(0, keys.size()).mapToObj(sql).collect(Collectors.joining(separator));
    }
}
