package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.List;
import java.util.Optional;

/**
 * A column as name resolution sees it.
 *
 * @param table the name that qualifies it; empty if none does
 * @param name empty if the engine generates one from the expression
 * @param value a {@link PlanColumn}, except for a column that FULL JOIN merges with USING
 * @param isWildcard whether it stands for any number of unknown columns; its column's label then names the construct
 */
record ScopeField(String table, String name, Expression value, boolean isWildcard) {
    ScopeField(String name, Expression value) {
        this("", name, value, false);
    }

    static ScopeField ofWildcard(PlanColumn column) {
        return new ScopeField("", "", column, true);
    }

    /** The field named {@code name}, if exactly one is. */
    static Optional<ScopeField> find(List<ScopeField> fields, String name) {
        List<ScopeField> found =
                fields.stream().filter(field -> field.name.equals(name)).toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    /** The fields before the first wildcard, whose positions are known. */
    static List<ScopeField> takePositioned(List<ScopeField> fields) {
        return fields.stream().takeWhile(field -> !field.isWildcard).toList();
    }

    PlanColumn getColumn() {
        return (PlanColumn) value;
    }

    /** Whether {@code identifier} may refer to this field. A generated name is never a plain identifier. */
    boolean mayMatch(String identifier) {
        return isWildcard || name.equals(identifier) || (name.isEmpty() && !identifier.matches("[a-z_]\\w*"));
    }
}
