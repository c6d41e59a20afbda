package dev.freshet.analyzer.validation;

import dev.freshet.analyzer.emf.EmfRewriter;
import dev.freshet.analyzer.library.LibraryExpander;
import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Lambda;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Star;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.syntax.TableReference;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.MacroDefinition;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.ViewDefinition;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Validates all SQL that users write. It throws a {@link FreshetException} that names the rejected construct and its
 * position. Thread-safe.
 */
public final class SqlValidator {
    private static final String SELECT = "SELECT ";

    private final SqlParser parser;
    private final FunctionCatalog functions;
    private final EmfRewriter emfRewriter;
    private final LibraryExpander expander;
    private final SqlLibrary library;

    /** Loads the engine's function catalogue, so create one validator and reuse it. */
    public SqlValidator(SqlEngine engine) {
        parser = new SqlParser(engine);
        functions = new FunctionCatalog(engine);
        emfRewriter = new EmfRewriter(engine, parser, functions);
        expander = new LibraryExpander(engine, parser, emfRewriter);
        library = SqlLibrary.EMPTY;
    }

    private SqlValidator(SqlValidator base, SqlLibrary library) {
        this.parser = base.parser;
        this.functions = base.functions;
        this.emfRewriter = base.emfRewriter;
        this.expander = base.expander;
        this.library = library;
    }

    /** A validator that first expands the views and macros of {@code newLibrary}. Creating one is cheap. */
    public SqlValidator withLibrary(SqlLibrary newLibrary) {
        return new SqlValidator(this, newLibrary);
    }

    /** Accepts one statement that only reads warehouse tables, system tables and pure table functions. */
    public ValidatedQuery validateQuery(String sql) {
        return expandAndValidate(sql, false);
    }

    /** As {@link #validateQuery}, for a deterministic query: no clock, random value, parameter or system table. */
    public ValidatedQuery validateDefinition(String sql) {
        return expandAndValidate(sql, true);
    }

    /** Accepts a deterministic expression over one row that reads no table. */
    public ValidatedExpression validateExpression(String sql) {
        return validateSingleExpression(expandMacrosIn(sql), false);
    }

    /** As {@link #validateExpression}, over a group of rows: it may hold aggregates. */
    public ValidatedExpression validateAggregate(String sql) {
        return validateSingleExpression(expandMacrosIn(sql), true);
    }

    /** Accepts the query of a view of this validator's library. It may read the clock, but no parameter or system table. */
    public ValidatedQuery validateView(ViewDefinition view) {
        ValidatedQuery query = validateQuery(view.sql());
        if (!query.getParameters().isEmpty() || !query.getSystemTables().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.SQL_NOT_ALLOWED,
                    query.getParameters().isEmpty()
                            ? "A view cannot read " + query.getSystemTables().get(0) + "."
                            : "A view cannot have a parameter; a table macro can.");
        }
        return query;
    }

    /** Accepts a macro of this validator's library, and returns a query that calls it. Positions in errors are in its body. */
    public ValidatedQuery validateMacro(MacroDefinition macro) {
        String call = macro.name() + "("
                + Sql.join(
                        macro.parameters(),
                        parameter -> parameter.defaultValue().orElse("NULL")) + ")";
        boolean isReserved =
                functions.isBuiltIn(macro.name()) || ValidationVisitor.TABLE_FUNCTIONS.contains(macro.name());
        if (isReserved
                || !parser.parse(new SqlText(SELECT + macro.name() + "(NULL)", true))
                        .getList("select_list")
                        .get(0)
                        .getFunctionName()
                        .equals(macro.name())) {
            throw new FreshetException(
                    ErrorCode.INVALID_SQL,
                    "A macro cannot be named " + macro.name() + ", which is a built-in function.");
        }
        if (macro.returnsTable()) {
            parser.parse(expandEmf(macro.body(), false));
        } else {
            parser.parse(SELECT + "(", new SqlText(macro.body()), "\n)");
        }
        ValidatedQuery query = validateQuery((macro.returnsTable() ? "FROM " : SELECT) + call);
        if (!query.getParameters().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_SQL,
                    "The macro " + macro.name() + "() must refer to its parameters by name, without ? or $.");
        }
        if (!macro.returnsTable()) {
            findFreeName(query.getSyntax().getExpressions().get(0), FunctionCatalog.CLOCK_KEYWORDS)
                    .ifPresent(name -> {
                        throw new FreshetException(
                                ErrorCode.INVALID_SQL,
                                "The macro " + macro.name() + "() has no parameter '" + name + "'."
                                        + SpellingSuggestions.formatSuggestion(
                                                name,
                                                macro.parameters().stream()
                                                        .map(MacroDefinition.MacroParameter::name)
                                                        .toList()));
                    });
        }
        return query;
    }

    /** An expression with its macros expanded; {@code sql} itself if it calls none. The result is not validated. */
    public String expandMacros(String sql) {
        return expandMacrosIn(sql).text();
    }

    private SqlText expandMacrosIn(String sql) {
        SqlText original = new SqlText(sql);
        if (library.macros().isEmpty()
                || original.streamCodeTokens()
                        .noneMatch(token -> library.macros()
                                .containsKey(
                                        SqlIdentifiers.foldCase(token.group().replace("\"", ""))))) {
            return original;
        }
        parser.parse(SELECT, original, "");
        List<ParseNode> items = parser.parse(SELECT + "(", original, "\n)").getList("select_list");
        return items.size() != 1
                ? original
                : expander.expandExpression(items.get(0), library)
                        .map(expanded -> new SqlText(expanded.sql(), true))
                        .orElse(original);
    }

    /** A name in {@code expression}, outside its subqueries, that neither {@code boundNames} nor a lambda defines. */
    private static Optional<String> findFreeName(Expression expression, Set<String> boundNames) {
        if (expression instanceof Name name) {
            return Optional.of(name.path().get(0)).filter(first -> !boundNames.contains(first));
        }
        Set<String> bound = expression instanceof Lambda lambda
                ? Stream.concat(boundNames.stream(), lambda.parameters().stream())
                        .collect(Collectors.toSet())
                : boundNames;
        return expression.getOperands().stream()
                .flatMap(operand -> findFreeName(operand, bound).stream())
                .findFirst();
    }

    private SqlText expandEmf(String sql, boolean requiresDeterminism) {
        return emfRewriter.rewrite(
                new SqlText(sql),
                (written, tree) -> new ValidationVisitor(
                        written,
                        "",
                        tree,
                        functions,
                        requiresDeterminism,
                        library.macros().keySet()));
    }

    private ValidatedQuery expandAndValidate(String sql, boolean requiresDeterminism) {
        SqlText written = expandEmf(sql, requiresDeterminism);
        ParseNode tree = parser.parse(written);
        if (library.equals(SqlLibrary.EMPTY)) {
            return validateStatement(written, tree, requiresDeterminism);
        }
        // Validating the original first reports its errors at their positions.
        var unused = new ValidationVisitor(
                written,
                "",
                tree,
                functions,
                requiresDeterminism,
                library.macros().keySet());
        Optional<LibraryExpander.Expanded> expanded = expander.expandQuery(tree, library);
        if (expanded.isEmpty()) {
            return validateStatement(written, tree, requiresDeterminism);
        }
        try {
            SqlText generated = new SqlText(expanded.get().sql(), true);
            return validateStatement(generated, parser.parse(generated), requiresDeterminism);
        } catch (FreshetException e) {
            String used = Stream.concat(
                            expanded.get().views().stream().map(view -> "the view '" + view + "'"),
                            expanded.get().macros().stream().map(macro -> "the macro " + macro + "()"))
                    .collect(Collectors.joining(" or "));
            throw new FreshetException(e.code(), e.getMessage() + " That is in " + used + ".", e);
        }
    }

    private ValidatedQuery validateStatement(SqlText written, ParseNode tree, boolean requiresDeterminism) {
        ValidationVisitor validation = new ValidationVisitor(written, "", tree, functions, requiresDeterminism);
        SubqueryText subqueryText = SubqueryText.of(written, validation);
        SqlText rewritten = subqueryText.rewritten();
        // The rewritten text is what runs, so it is validated too, as a subquery.
        if (!rewritten.text().equals(written.text())) {
            ValidationVisitor revalidated = new ValidationVisitor(
                    rewritten, "FROM (", parser.parse("FROM (", rewritten, "\n)"), functions, requiresDeterminism);
            if (!listTableNames(
                            revalidated, table -> table.path().get(table.path().size() - 1))
                    .equals(listTableNames(validation, TableReference.Named::getName))) {
                throw new FreshetException(
                        ErrorCode.INVALID_SQL, "Write the name of a system table plainly, like system.files.");
            }
        }
        return new ValidatedQuery(
                subqueryText, terminateLineComment(rewritten.text().stripTrailing()), validation, functions);
    }

    private static List<String> listTableNames(
            ValidationVisitor validation, Function<TableReference.Named, String> name) {
        return validation.getTables().stream().map(name).toList();
    }

    private ValidatedExpression validateSingleExpression(SqlText written, boolean allowsAggregates) {
        ParseNode tree = parser.parse(SELECT, written, "");
        // Parsed bare, the text cannot close an enclosing parenthesis; parsed in parentheses, it cannot add a clause,
        // alias or statement.
        parser.parse(SELECT + "(", written, "\n)");
        ValidationVisitor validation = new ValidationVisitor(written, SELECT, tree, functions, true);
        List<QueryNode.SelectItem> items =
                validation.getTree().getRoot() instanceof QueryNode.Select select ? select.items() : List.of();
        if (items.size() != 1) {
            throw new FreshetException(ErrorCode.INVALID_SQL, "Write one expression, not " + items.size() + ".");
        }
        if (!validation.getTables().isEmpty()) {
            throw validation.reject(validation.getTables().get(0), "An expression cannot read a table.");
        }
        Set<String> columns = new TreeSet<>();
        for (Expression part : items.get(0).expression().streamTree().toList()) {
            if (part instanceof WindowCall
                    || part instanceof Star
                    || part instanceof Expression.Position
                    || functions.isUnnest(part)) {
                throw validation.reject(part, "A window, a star, a column's number or unnest is not allowed here.");
            }
            if (!allowsAggregates && functions.isAggregate(part)) {
                throw validation.reject(part, "An aggregate is not allowed here: the expression sees one row.");
            }
            if (part instanceof Name name) {
                columns.add(name.path().get(0));
            } else if (part instanceof Call call && !call.qualifier().isEmpty()) {
                columns.add(call.qualifier().get(0));
            }
        }
        return new ValidatedExpression(
                "(" + terminateLineComment(written.text()) + ")", Collections.unmodifiableSet(columns));
    }

    /** Ends a comment on the last line, which would swallow what follows. */
    private static String terminateLineComment(String sql) {
        return sql.contains("--") ? sql + "\n" : sql;
    }
}
