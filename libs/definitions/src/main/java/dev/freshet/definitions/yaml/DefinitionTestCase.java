package dev.freshet.definitions.yaml;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One test of a table or view.
 *
 * @param file the test file; its table is the tested one
 * @param given by the name of a table or view, in lower case
 */
public record DefinitionTestCase(
        DefinitionFile file, int line, String name, Map<String, FixtureTable> given, List<FixtureRow> expected) {
    /** The rows that a test gives for one source. */
    public record FixtureTable(int line, List<FixtureRow> rows) {}

    /** The values of one row, by column name as written. */
    public record FixtureRow(int line, Map<String, FixtureValue> values) {}

    /**
     * A value as written.
     *
     * @param text empty for NULL
     * @param isJson whether the value is a list or a map, which {@code text} holds as JSON
     */
    public record FixtureValue(int line, Optional<String> text, boolean isJson) {}
}
