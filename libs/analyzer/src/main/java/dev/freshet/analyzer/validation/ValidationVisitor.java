package dev.freshet.analyzer.validation;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Collate;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.SyntaxTree;
import dev.freshet.analyzer.syntax.TableReference;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** One traversal of a syntax tree, which rejects whatever can reach beyond the warehouse's tables, and collects the tables and parameters. */
final class ValidationVisitor {
    /** The prefix of the name of a system table. */
    static final String SYSTEM_PREFIX = "system.";

    /** Qualifies the rows that a recursive query with USING KEY has accumulated. */
    private static final String RECURRING_PREFIX = "recurring.";

    static final Set<String> TABLE_FUNCTIONS =
            splitWords("generate_series json_each json_tree range repeat repeat_row unnest");

    /** These reveal or change the server's state, parse SQL from a string, or read the engine's memory as a value. */
    private static final Set<String> FORBIDDEN_FUNCTIONS = splitWords("""
            combine combine_aggr current_catalog current_connection_id current_database current_query current_query_id
            current_schema current_schemas current_setting current_transaction_id currval finalize getenv getvariable
            in_search_path index_key json_deserialize_sql json_serialize_plan json_serialize_sql nextval
            parse_duckdb_log_message setseed setval sleep_ms stats to_aggregate_state txid_current
            variant_bytes_to_variant vector_type version write_log""");

    private static final Pattern FILE_LIKE = Pattern.compile("[./\\\\:*?]");

    private final List<TableReference.Named> tables = new ArrayList<>();
    private final Set<String> parameters = new LinkedHashSet<>();
    private final SqlText sql;
    private final String prefix;
    private final SyntaxTree tree;
    private final FunctionCatalog functions;
    private final boolean requiresDeterminism;
    private final Set<String> tableMacros;
    private boolean hasCollation;

    /**
     * Validates {@code parsed}.
     *
     * @param prefix the text that was put before {@code sql} to parse it
     * @param requiresDeterminism whether the same data must always give the same result
     */
    ValidationVisitor(
            SqlText sql, String prefix, ParseNode parsed, FunctionCatalog functions, boolean requiresDeterminism) {
        this(sql, prefix, parsed, functions, requiresDeterminism, Set.of());
    }

    /** Also accepts calls of {@code tableMacros} in FROM, for text whose expansion is validated next. */
    ValidationVisitor(
            SqlText sql,
            String prefix,
            ParseNode parsed,
            FunctionCatalog functions,
            boolean requiresDeterminism,
            Set<String> tableMacros) {
        this.tableMacros = tableMacros;
        this.sql = sql;
        this.prefix = prefix;
        this.tree = parsed.toSyntaxTree(sql, prefix);
        this.functions = functions;
        this.requiresDeterminism = requiresDeterminism;
        visitQuery(tree.getRoot(), Set.of());
    }

    SyntaxTree getTree() {
        return tree;
    }

    /** The references to tables that the query does not define itself. */
    List<TableReference.Named> getTables() {
        return tables;
    }

    Set<String> getParameters() {
        return parameters;
    }

    boolean hasCollation() {
        return hasCollation;
    }

    /** An error at the position of an expression or table reference. */
    FreshetException reject(Object part, String message) {
        return sql.createError(
                ErrorCode.SQL_NOT_ALLOWED,
                message,
                tree.findOffset(part).stream()
                        .map(offset -> offset - prefix.length())
                        .findFirst());
    }

    private void visitQuery(QueryNode query, Set<String> outerCommonTables) {
        Set<String> commonTables = new HashSet<>(outerCommonTables);
        for (QueryNode.CommonTable table : query.with()) {
            visitQuery(table.query(), commonTables);
            // The engine binds USING KEY in a scope that lacks some of the common table expressions.
            visitExpressions(table.keyExpressions(), Set.of());
            commonTables.add(table.name());
        }
        if (query instanceof QueryNode.Select select) {
            rejectSample(query, select.hasSample());
            visitTable(select.from(), commonTables);
        } else if (query instanceof QueryNode.Recursive recursive) {
            visitQuery(recursive.anchor(), commonTables);
            commonTables.add(recursive.name());
            commonTables.add(RECURRING_PREFIX + recursive.name());
            visitQuery(recursive.step(), commonTables);
        } else {
            query.getBranches().forEach(branch -> visitQuery(branch, commonTables));
        }
        visitExpressions(query.getExpressions(), commonTables);
    }

    private void visitTable(TableReference table, Set<String> commonTables) {
        rejectSample(table, table instanceof TableReference.Sampled);
        if (table instanceof TableReference.Named named) {
            visitNamedTable(named, commonTables);
        } else if (table instanceof TableReference.FunctionCall function
                && !(function.call().qualifier().isEmpty()
                        && (TABLE_FUNCTIONS.contains(function.call().function())
                                || tableMacros.contains(function.call().function())))) {
            throw reject(
                    table,
                    "The table function " + function.call().function() + "() is not allowed; these are: "
                            + String.join(", ", new TreeSet<>(TABLE_FUNCTIONS)) + ".");
        } else if (table instanceof TableReference.Shown shown
                && (requiresDeterminism || shown.query().isEmpty())) {
            throw reject(table, "SHOW is not allowed; system.tables lists the tables.");
        }
        for (TableReference input : table.getInputs()) {
            visitTable(input, commonTables);
        }
        table.findQuery().ifPresent(query -> visitQuery(query, commonTables));
        visitExpressions(table.getExpressions(), commonTables);
    }

    private void visitNamedTable(TableReference.Named table, Set<String> commonTables) {
        String name = table.getName();
        if (table.hasAtClause()) {
            throw reject(table, "AT is not allowed; give the request an asOf to read the past.");
        }
        boolean isSystem = name.startsWith(SYSTEM_PREFIX);
        boolean isRecurring =
                table.path().size() == 2 && name.startsWith(RECURRING_PREFIX) && commonTables.contains(name);
        if (FILE_LIKE
                .matcher(
                        name.substring(isSystem ? SYSTEM_PREFIX.length() : isRecurring ? RECURRING_PREFIX.length() : 0))
                .find()) {
            throw reject(
                    table, "'" + name + "' is not the name of a table; SQL reads warehouse and system tables only.");
        }
        if (!isSystem && commonTables.contains(name)) {
            return;
        }
        if (isSystem && requiresDeterminism) {
            throw reject(table, "A definition cannot read " + name + ", whose changes are not tracked.");
        }
        tables.add(table);
    }

    private void rejectSample(Object part, boolean isSampled) {
        if (requiresDeterminism && isSampled) {
            throw reject(part, "A sample is not allowed here: it gives other rows each time.");
        }
    }

    private void visitExpressions(List<Expression> expressions, Set<String> commonTables) {
        for (Expression expression :
                expressions.stream().flatMap(Expression::streamTree).toList()) {
            if (expression instanceof Expression.Subquery subquery) {
                visitQuery(subquery.query(), commonTables);
            } else if (expression instanceof Expression.Parameter parameter) {
                if (requiresDeterminism) {
                    throw reject(expression, "A parameter is not allowed here.");
                }
                parameters.add(parameter.name());
            } else if (expression instanceof Name name) {
                validateCall(expression, name.getIdentifier());
            } else if (expression instanceof Call || expression instanceof WindowCall) {
                validateCall(expression, FunctionCatalog.getFunctionName(expression) + "()");
            }
            hasCollation |= expression instanceof Collate;
        }
    }

    private void validateCall(Expression call, String description) {
        if (functions.matchesAfterExpansion(call, ValidationVisitor::isForbidden)) {
            throw reject(call, description + " is not allowed: it reaches beyond the warehouse's tables.");
        }
        if (FunctionCatalog.getFunctionName(call).equals("reservoir_quantile")) {
            throw reject(
                    call,
                    description
                            + " is not allowed: the engine samples only the first rows. Use quantile_cont or approx_quantile.");
        }
        if (requiresDeterminism
                && (call instanceof WindowCall window ? window.call() : call) instanceof Call aggregate
                && aggregate.function().equals("bitstring_agg")
                && aggregate.arguments().size() == 1) {
            throw reject(
                    call,
                    description
                            + " needs its min and max arguments: without them, its result depends on which files are read.");
        }
        if (requiresDeterminism && functions.isVolatile(call)) {
            throw reject(call, description + " is not allowed here: its value changes from one run to the next.");
        }
    }

    /** A subquery can only be part of a built-in macro here, and all macros that have one read the engine's catalogue. */
    private static boolean isForbidden(Expression part) {
        String function = FunctionCatalog.getFunctionName(part);
        return FORBIDDEN_FUNCTIONS.contains(function)
                || function.startsWith("__internal")
                || (part instanceof Name name
                        && Set.of("current_catalog", "current_schema").contains(name.getIdentifier()))
                || part instanceof Expression.Subquery;
    }

    private static Set<String> splitWords(String text) {
        return Set.of(text.split("\\s+"));
    }
}
