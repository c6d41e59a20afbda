package dev.freshet.definitions.testing;

import dev.freshet.definitions.yaml.DefinitionTestCase.FixtureRow;
import dev.freshet.definitions.yaml.DefinitionTestCase.FixtureValue;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.SqlType;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.schema.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rows of a test, converted to the types of a table's columns.
 *
 * @param rows each maps the columns that it mentions to the engine's text of the value, or to empty for NULL
 */
record TypedFixture(List<Column> columns, List<Map<Column, Optional<String>>> rows) {
    /** Throws for an unknown column, and for a value that its type cannot hold exactly. */
    static TypedFixture of(SqlSession session, String table, List<Column> columns, List<FixtureRow> written) {
        record Cell(Map<Column, Optional<String>> row, Column column, FixtureValue value) {}
        List<Map<Column, Optional<String>>> rows = new ArrayList<>();
        List<Cell> cells = new ArrayList<>();
        for (FixtureRow row : written) {
            Map<Column, Optional<String>> values = new HashMap<>();
            rows.add(values);
            row.values().forEach((name, value) -> {
                Column column = columns.stream()
                        .filter(each -> each.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new InvalidTestException(
                                value.line(),
                                "'" + table + "' has no column '" + name + "'."
                                        + SpellingSuggestions.formatSuggestion(
                                                name,
                                                columns.stream()
                                                        .map(Column::name)
                                                        .toList())));
                values.put(column, Optional.empty());
                value.text().ifPresent(text -> cells.add(new Cell(values, column, value)));
            });
        }
        List<Optional<String>> texts = cells.isEmpty()
                ? List.of()
                : session.queryList(
                        "VALUES "
                                + Sql.join(
                                        cells,
                                        cell -> "("
                                                + formatConversion(
                                                        cell.value(),
                                                        SqlType.parse(
                                                                cell.column().type())) + ")"),
                        row -> Optional.ofNullable(row.getString(1)));
        for (int i = 0; i < cells.size(); i++) {
            Cell cell = cells.get(i);
            if (texts.get(i).isEmpty()) {
                throw new InvalidTestException(
                        cell.value().line(),
                        "The column '" + cell.column().name() + "' of '" + table + "' is "
                                + cell.column().type() + ", which cannot hold '"
                                + cell.value().text().orElseThrow() + "'.");
            }
            cell.row().put(cell.column(), texts.get(i));
        }
        return new TypedFixture(columns, rows);
    }

    /** The text that {@link #rows} has for the SQL expression {@code value}. */
    static String formatAsText(String value, String type) {
        return "CAST(" + (type.equals("JSON") ? "json(" + value + ")" : value) + " AS VARCHAR)";
    }

    /** A query that returns the rows, with NULL in the columns that a row omits. */
    String toSql(SqlSession session) {
        return session.createTempTable(
                columns,
                rows.stream()
                        .map(row -> columns.stream()
                                .map(column -> row.getOrDefault(column, Optional.empty())
                                        .orElse(null))
                                .toList()));
    }

    /** The engine would round a number, and drop the offset of a time, without an error. The result is NULL for an inexact value. */
    private static String formatConversion(FixtureValue value, SqlType type) {
        String text = Sql.quoteString(value.text().orElseThrow());
        String source = value.isJson()
                ? "CAST(" + text + " AS JSON)"
                : type.isTime() ? "TRY_CAST(" + text + " AS TIMESTAMPTZ)" : text;
        String converted = "TRY_CAST(" + source + " AS " + type.sql() + ")";
        String isExact = type.isExactNumeric()
                ? "CAST(" + converted + " AS DOUBLE) = TRY_CAST(" + text + " AS DOUBLE)"
                : type.isTime() ? converted + " = " + source : "true";
        return "CASE WHEN " + isExact + " THEN " + formatAsText(converted, type.sql()) + " END";
    }
}
