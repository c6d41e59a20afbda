package dev.freshet.analyzer.validation;

import dev.freshet.engine.SqlEngine;
import dev.freshet.model.schema.Schema;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One engine and validator for all tests of parsing and analysis. The engine may access no directory. */
public final class AnalyzerFixtures {
    public static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(), Path.of("target", "spill"), 512L << 20, 1));
    public static final SqlValidator VALIDATOR = new SqlValidator(ENGINE);

    private AnalyzerFixtures() {}

    /** A schema from columns like {@code "t TIMESTAMP"}; the first is its time if it is of a time's type. */
    public static Schema createSchema(String... columns) {
        Map<String, String> types = new LinkedHashMap<>();
        for (String column : columns) {
            types.put(column.substring(0, column.indexOf(' ')), column.substring(column.indexOf(' ') + 1));
        }
        return Schema.EMPTY.evolve(
                types,
                types.entrySet().stream()
                        .findFirst()
                        .filter(first -> first.getValue().matches("TIMESTAMP.*|DATE"))
                        .map(Map.Entry::getKey));
    }
}
