package dev.freshet.definitions.testing;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.definitions.yaml.DefinitionTestCase;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.ViewDefinition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.schema.Column;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs tests against the tables and views of a catalog. It reads no stored data. */
public final class DefinitionTestRunner {
    private static final int MAX_RESULT_ROWS = 10_000;

    private final SqlEngine engine;
    private final SqlValidator validator;
    private final Catalog catalog;

    /** Binds the sources of one test, each after those that it reads. */
    private final class SourceBinder {
        private final SqlSession session;
        private final DefinitionTestCase test;
        private final SqlValidator withoutGivenViews;
        private final Map<String, String> relations = new LinkedHashMap<>();

        SourceBinder(SqlSession session, DefinitionTestCase test) {
            this.session = session;
            this.test = test;
            this.withoutGivenViews = validator.withLibrary(catalog.getLibrary()
                    .without(test.given().keySet().stream()
                            .filter(catalog.getLibrary().views()::containsKey)
                            .toList()));
        }

        /** The SQL of the table or view {@code name}, after binding its sources. */
        String bindSourcesOf(String name, String sql) {
            ValidatedQuery query = withoutGivenViews.validateQuery(sql);
            if (!query.getSystemTables().isEmpty()) {
                throw new InvalidTestException(
                        test.line(),
                        "'" + name + "' reads " + query.getSystemTables().get(0) + ", which needs a server.");
            }
            for (String source : query.getTables()) {
                if (source.equals(name) && !name.equals(test.file().table())) {
                    throw new InvalidTestException(
                            test.line(),
                            "'" + name + "' reads itself, so it cannot be computed here. Put its rows in `given`.");
                }
                if (!relations.containsKey(source)) {
                    relations.put(source, bindSource(source));
                }
            }
            return query.getSql();
        }

        private String bindSource(String name) {
            DefinitionTestCase.FixtureTable given = test.given().get(name);
            Optional<String> sql = findSql(name)
                    .filter(any -> given == null && !name.equals(test.file().table()));
            return sql.isPresent()
                    ? bindSourcesOf(name, sql.get())
                    : TypedFixture.of(session, name, getColumns(name), given == null ? List.of() : given.rows())
                            .toSql(session);
        }
    }

    public DefinitionTestRunner(SqlEngine engine, Catalog catalog) {
        this.engine = engine;
        this.validator = new SqlValidator(engine);
        this.catalog = catalog;
    }

    public TestOutcome run(DefinitionTestCase test) {
        try (SqlSession session = engine.openSession()) {
            return compare(session, test);
        } catch (InvalidTestException e) {
            return createInvalid(test, e.getLine(), String.valueOf(e.getMessage()));
        } catch (FreshetException e) {
            return createInvalid(
                    test, test.line(), "The SQL of '" + test.file().table() + "' failed: " + e.getMessage());
        }
    }

    private TestOutcome compare(SqlSession session, DefinitionTestCase test) {
        String name = test.file().table();
        requireDefined(name, 1);
        test.given().forEach((source, rows) -> requireDefined(source, rows.line()));
        String sql = findSql(name)
                .orElseThrow(() -> new InvalidTestException(
                        1, "'" + name + "' is a raw table. Only a derived table or a view can have tests."));
        SourceBinder binder = new SourceBinder(session, test);
        String query = binder.bindSourcesOf(name, sql);
        test.given().forEach((source, rows) -> {
            if (!binder.relations.containsKey(source)) {
                throw new InvalidTestException(
                        rows.line(),
                        "`given` has rows for '" + source + "', which this test does not read. It reads: "
                                + String.join(", ", binder.relations.keySet()) + ".");
            }
        });
        List<Column> columns = getColumns(name);
        List<Map<Column, Optional<String>>> expected =
                TypedFixture.of(session, name, columns, test.expected()).rows();
        List<Map<Column, Optional<String>>> actual =
                readRows(session, columns, Sql.withRelations(binder.relations, query));
        if (actual.size() > MAX_RESULT_ROWS) {
            throw new InvalidTestException(
                    test.line(),
                    "The result has more than " + MAX_RESULT_ROWS + " rows, which is the limit of a test.");
        }
        RowMatcher matcher = new RowMatcher(expected, actual);
        List<Column> mentioned = columns.stream()
                .filter(column -> expected.stream().anyMatch(row -> row.containsKey(column)))
                .toList();
        List<Column> shown = mentioned.isEmpty() ? columns : mentioned;
        return new TestOutcome(
                test,
                Optional.empty(),
                formatRows(matcher.getMissingRows(), shown),
                formatRows(matcher.getUnexpectedRows(), shown));
    }

    private static List<Map<Column, Optional<String>>> readRows(
            SqlSession session, List<Column> columns, String query) {
        String texts = Sql.join(
                columns, column -> TypedFixture.formatAsText(Sql.quoteIdentifier(column.name()), column.type()));
        return session.queryList(
                "SELECT " + texts + " FROM (" + query + ") ORDER BY ALL LIMIT " + (MAX_RESULT_ROWS + 1), row -> {
                    Map<Column, Optional<String>> values = new HashMap<>();
                    for (int i = 0; i < columns.size(); i++) {
                        values.put(columns.get(i), Optional.ofNullable(row.getString(i + 1)));
                    }
                    return values;
                });
    }

    private static List<String> formatRows(List<Map<Column, Optional<String>>> rows, List<Column> columns) {
        return rows.stream()
                .map(row -> Sql.join(
                        columns.stream().filter(row::containsKey).toList(),
                        column -> column.name() + ": "
                                + row.getOrDefault(column, Optional.empty())
                                        .map(text -> column.type().equals("VARCHAR") && !text.matches("(?!null$)\\w+")
                                                ? Sql.quoteString(text)
                                                : text)
                                        .orElse("null")))
                .toList();
    }

    private void requireDefined(String name, int line) {
        if (catalog.findTable(name).isEmpty() && !catalog.getLibrary().views().containsKey(name)) {
            List<String> names = Stream.concat(
                            catalog.getTables().stream().map(Table::name),
                            catalog.getLibrary().views().keySet().stream())
                    .toList();
            throw new InvalidTestException(
                    line,
                    "There is no valid table or view '" + name + "'."
                            + SpellingSuggestions.formatSuggestion(name, names));
        }
    }

    /** The query of a derived table or view, with its views and macros not expanded. */
    private Optional<String> findSql(String name) {
        return Optional.ofNullable(catalog.getLibrary().views().get(name))
                .map(ViewDefinition::sql)
                .or(() -> catalog.getTable(name).findDerivation().map(Derivation::sql));
    }

    private List<Column> getColumns(String name) {
        ViewDefinition view = catalog.getLibrary().views().get(name);
        return view != null ? view.columns() : catalog.getTable(name).schema().columns();
    }

    private static TestOutcome createInvalid(DefinitionTestCase test, int line, String message) {
        return new TestOutcome(test, Optional.of(test.file().createProblem(line, message)), List.of(), List.of());
    }
}
