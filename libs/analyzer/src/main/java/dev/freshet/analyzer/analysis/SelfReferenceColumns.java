package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.syntax.TableReference;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Determines the columns of a query that reads its own result, by fixed-point iteration: it starts from untyped
 * columns, and describes the query over the previous result until the columns no longer change.
 */
public final class SelfReferenceColumns {
    /** The type of a bare NULL, which converts to any other. */
    public static final String UNTYPED = "\"NULL\"";

    /** A running sum of decimals gains one digit in each iteration, up to 38. */
    private static final int MAX_ITERATIONS = 45;

    private SelfReferenceColumns() {}

    /** As {@link OutputColumns#describe}, where the table {@code name} is the query's own result. */
    public static Map<String, String> describe(
            SqlSession session, ValidatedQuery query, String name, String time, Map<String, Schema> others) {
        Map<String, String> columns = new LinkedHashMap<>();
        listOutputNames(query.getSyntax(), Map.of(), others).forEach(column -> columns.put(column, UNTYPED));
        columns.put(SqlIdentifiers.foldCase(time), "TIMESTAMP");
        Map<String, Schema> schemas = new HashMap<>(others);
        Map<String, String> assumed = columns;
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            schemas.put(name, Schema.EMPTY.evolve(assumed, Optional.of(time)));
            Map<String, String> found = OutputColumns.describe(session, query, schemas);
            if (found.equals(assumed)) {
                return found;
            }
            assumed = found;
        }
        throw new FreshetException(
                ErrorCode.INVALID_SQL,
                "The columns of '" + name + "' change each time that it reads itself. List them, and cast each to"
                        + " its type.");
    }

    /** A superset of the names of the columns of {@code query}, except generated ones. */
    private static Stream<String> listOutputNames(
            QueryNode query, Map<String, QueryNode> outerCommonTables, Map<String, Schema> schemas) {
        Map<String, QueryNode> commonTables = new HashMap<>(outerCommonTables);
        query.with().forEach(table -> commonTables.put(table.name(), table.query()));
        if (!(query instanceof QueryNode.Select select)) {
            return query.getBranches().stream()
                    .limit(query instanceof QueryNode.Recursive ? 1 : Long.MAX_VALUE)
                    .flatMap(branch -> listOutputNames(branch, commonTables, schemas));
        }
        return select.items().stream()
                .flatMap(item -> item.expression() instanceof Expression.Star
                        ? listColumnNames(select.from(), commonTables, schemas)
                        : Stream.of(item.getName()).filter(name -> !name.isEmpty()));
    }

    private static Stream<String> listColumnNames(
            TableReference table, Map<String, QueryNode> commonTables, Map<String, Schema> schemas) {
        if (!(table instanceof TableReference.Named named)) {
            return Stream.concat(
                    table.getInputs().stream().flatMap(input -> listColumnNames(input, commonTables, schemas)),
                    table.findQuery().stream().flatMap(query -> listOutputNames(query, commonTables, schemas)));
        }
        Map<String, QueryNode> others = new HashMap<>(commonTables);
        QueryNode definition = others.remove(named.getName());
        return definition != null
                ? listOutputNames(definition, others, schemas)
                : schemas.getOrDefault(named.getName(), Schema.EMPTY).getColumnNames().stream()
                        .map(SqlIdentifiers::foldCase);
    }
}
