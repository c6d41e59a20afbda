package dev.freshet.definitions.compile;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedValidator;
import dev.freshet.formats.RawTable;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.definition.PrimaryKey;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Determines the columns of a raw table, and validates the SQL in its definition against them. */
record RawTableAnalyzer(SqlSession session, SqlValidator validator, ProblemCollector problems) {
    private static final String TEXT = "VARCHAR";

    Schema analyze(Feed feed, Definition definition) {
        Optional<FilePattern> files = feed.findFilePattern();
        Map<String, String> types = new LinkedHashMap<>();
        feed.columns().forEach(column -> addColumn(types, "columns." + column.name(), column.name(), column.type()));
        files.ifPresent(
                pattern -> pattern.getCaptureNames().forEach(capture -> addColumn(types, "files", capture, TEXT)));
        if (files.filter(FilePattern::hasTime).isPresent()) {
            addColumn(types, "files", FilePattern.FILE_TIME, "TIMESTAMP");
        }
        if (types.isEmpty()) {
            problems.add("columns", "`columns` must declare at least one column.");
        }
        problems.throwIfAny();
        Schema untimed = Schema.EMPTY.evolve(types, Optional.empty());
        feed.primaryKey()
                .flatMap(PrimaryKey::deleteWhen)
                .ifPresent(condition -> validateCondition("delete_when", condition, types));
        // The log's column _deleted contains `delete_when`, and would report its problems again.
        problems.throwIfAny();
        validateExpressions(feed, types);
        feed.where()
                .or(() -> feed.primaryKey().flatMap(PrimaryKey::where))
                .ifPresent(condition -> validateCondition("where", condition, types));
        Schema schema = Schema.EMPTY.evolve(
                types,
                definition
                        .time()
                        .flatMap(time -> problems.resolveTimeColumn("time", time, untimed))
                        .map(Column::name));
        problems.throwIfAny();
        FeedValidator.validate(session, RawTable.of(validator, definition, schema))
                .forEach(problems::add);
        return schema;
    }

    private void validateCondition(String key, String condition, Map<String, String> types) {
        inferType(key, condition, types)
                .filter(type -> !type.equals("BOOLEAN"))
                .ifPresent(type -> problems.add(key, "`" + key + "` must be a condition, and is " + type + "."));
    }

    private void addColumn(Map<String, String> types, String key, String name, String type) {
        problems.checkNameNotReserved(key, name);
        if (types.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
            problems.add(
                    key,
                    "The table has two columns named '" + name + "'"
                            + (key.equals("files")
                                    ? ": `files` adds one, so it must not be declared."
                                    : "; case is ignored."));
        }
        types.put(name, type);
    }

    /** An expression can reference the other columns, and its own input field as text if it has one. */
    private void validateExpressions(Feed feed, Map<String, String> types) {
        for (FeedColumn column : feed.columns()) {
            column.expr().ifPresent(expr -> {
                Map<String, String> visible = new LinkedHashMap<>(types);
                visible.compute(column.name(), (name, type) -> column.from().isEmpty() ? null : TEXT);
                inferType("columns." + column.name() + ".expr", expr, visible);
            });
        }
    }

    private Optional<String> inferType(String key, String expression, Map<String, String> columns) {
        return problems.tryAnalyze(key, expression, () -> {
            String select =
                    "SELECT " + validator.validateExpression(expression).sql() + " AS " + Sql.quoteIdentifier(key);
            ValidatedQuery query = validator.validateDefinition(columns.isEmpty() ? select : select + " FROM file");
            Schema schema = Schema.EMPTY.evolve(columns, Optional.empty());
            return Objects.requireNonNull(OutputColumns.describe(session, query, Map.of("file", schema))
                    .get(key));
        });
    }
}
