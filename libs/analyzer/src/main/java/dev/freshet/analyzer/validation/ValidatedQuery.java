package dev.freshet.analyzer.validation;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** One read-only query that has passed the {@link SqlValidator}. Immutable, and cacheable by its text. */
public final class ValidatedQuery {
    private final SubqueryText subqueryText;
    private final String sql;

    private final QueryNode syntax;
    private final boolean hasCollation;
    private final Map<String, OptionalInt> tableOffsets = new LinkedHashMap<>();
    private final List<String> parameters;
    private final FunctionCatalog functions;

    ValidatedQuery(SubqueryText subqueryText, String sql, ValidationVisitor validation, FunctionCatalog functions) {
        this.subqueryText = subqueryText;
        this.sql = sql;

        this.syntax = validation.getTree().getRoot();
        this.hasCollation = validation.hasCollation();
        this.parameters = List.copyOf(validation.getParameters());
        this.functions = functions;
        validation
                .getTables()
                .forEach(table -> tableOffsets.putIfAbsent(
                        table.getName(), validation.getTree().findOffset(table)));
    }

    /**
     * The query as text that is valid as a subquery. The caller must bind each of {@link #getTables} and {@link
     * #getSystemTables} under that name, or the engine would search its own catalogue.
     */
    public String getSql() {
        return sql;
    }

    /** The warehouse tables that it reads, in lower case. */
    public List<String> getTables() {
        return tableOffsets.keySet().stream()
                .filter(name -> !name.startsWith(ValidationVisitor.SYSTEM_PREFIX))
                .toList();
    }

    /** The system tables that it reads, named like {@code system.files}. */
    public List<String> getSystemTables() {
        return tableOffsets.keySet().stream()
                .filter(name -> name.startsWith(ValidationVisitor.SYSTEM_PREFIX))
                .toList();
    }

    /** Its distinct parameters: numbers from 1 for {@code ?} and {@code $1}, lower-case names for {@code $name}. */
    public List<String> getParameters() {
        return parameters;
    }

    /**
     * Throws {@code invalid_sql}, with the position and the closest name, if it reads a table that is not in {@code
     * knownTables}.
     */
    public void requireTables(Collection<String> knownTables) {
        tableOffsets.forEach((name, offset) -> {
            if (!knownTables.contains(name)) {
                throw subqueryText
                        .original()
                        .createError(
                                ErrorCode.INVALID_SQL,
                                "There is no table '" + name + "'."
                                        + SpellingSuggestions.formatSuggestion(name, knownTables),
                                offset);
            }
        });
    }

    /**
     * An error at the position in the original text that corresponds to {@code offset}, in bytes, in {@link #getSql}.
     */
    public FreshetException createError(ErrorCode code, String message, OptionalInt offset) {
        return subqueryText
                .original()
                .createError(
                        code,
                        message,
                        offset.stream().map(subqueryText::toOriginalOffset).findFirst());
    }

    public QueryNode getSyntax() {
        return syntax;
    }

    /** Whether a COLLATE clause occurs anywhere in the query. */
    public boolean hasCollation() {
        return hasCollation;
    }

    public FunctionCatalog getFunctions() {
        return functions;
    }
}
