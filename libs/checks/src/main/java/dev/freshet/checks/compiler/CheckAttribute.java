package dev.freshet.checks.compiler;

import java.util.List;
import java.util.stream.Stream;

/**
 * A validated column or expression that is bound to its table.
 *
 * @param name as the user wrote it
 * @param type its SQL type, in the engine's notation
 */
public record CheckAttribute(String name, String sql, String type) {
    /** Whether it is a point in time. */
    public boolean isTemporal() {
        return type.equals("DATE") || type.startsWith("TIMESTAMP");
    }

    /** The attributes of both lists, each once. */
    static List<CheckAttribute> union(List<CheckAttribute> first, List<CheckAttribute> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
