package dev.freshet.formats.conversion;

import dev.freshet.engine.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds a query of nested projections, so that a value that is used twice is computed once. */
public final class ProjectionBuilder {
    /** The projections that are not yet part of {@link #query}, from the innermost. */
    private final List<Map<String, String>> pending = new ArrayList<>();

    private final Set<String> definedNames = new HashSet<>();
    private final String prefix;
    private String query;
    private int bindingCount;

    public ProjectionBuilder(String query) {
        this.query = query;
        // A query that wraps another is longer, so their prefixes differ.
        this.prefix = "_freshet_" + query.length() + "_";
    }

    /** Adds a column with a generated name, which it returns, to the first projection after those that it refers to. */
    public String bind(String value) {
        String name = prefix + bindingCount++ + "_";
        int level = pending.size();
        while (level > 0 && pending.get(level - 1).keySet().stream().noneMatch(value::contains)) {
            level--;
        }
        if (level == pending.size()) {
            pending.add(new LinkedHashMap<>());
        }
        pending.get(level).put(name, value);
        return name;
    }

    /** Adds a projection of named columns after all others. Each shadows any column that was defined with its name. */
    public void define(Map<String, String> columns) {
        if (!columns.isEmpty()) {
            pending.add(columns);
        }
        for (Map<String, String> projection : pending) {
            List<String> shadowed =
                    projection.keySet().stream().filter(definedNames::contains).toList();
            query = "SELECT *"
                    + (shadowed.isEmpty() ? "" : " EXCLUDE (" + Sql.join(shadowed, Sql::quoteIdentifier) + ")") + ", "
                    + Sql.join(
                            projection.entrySet(),
                            column -> column.getValue() + " AS " + Sql.quoteIdentifier(column.getKey()))
                    + " FROM (" + query + ")";
            definedNames.addAll(projection.keySet());
        }
        pending.clear();
    }

    public String build() {
        define(Map.of());
        return query;
    }
}
