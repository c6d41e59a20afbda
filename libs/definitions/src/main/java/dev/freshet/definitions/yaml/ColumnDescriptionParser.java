package dev.freshet.definitions.yaml;

import dev.freshet.analyzer.syntax.SqlIdentifiers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the descriptions under {@code columns}. */
final class ColumnDescriptionParser {
    static final String KEY = "description";

    private ColumnDescriptionParser() {}

    /** By column name, in lower case. A raw table's column has a type or a map; any other has a description or a map with only that. */
    static Map<String, String> parse(YamlValue columns, boolean isRaw) {
        Map<String, String> descriptions = new LinkedHashMap<>();
        new YamlMapping(columns)
                .parseEntries((name, column) -> {
                    if (column.isScalar()) {
                        return isRaw ? Optional.<String>empty() : column.asText();
                    }
                    return (isRaw ? new YamlMapping(column) : new YamlMapping(column).allowOnly(List.of(KEY)))
                            .getText(KEY);
                })
                .forEach((name, description) -> descriptions.put(SqlIdentifiers.foldCase(name), description.strip()));
        return descriptions;
    }
}
