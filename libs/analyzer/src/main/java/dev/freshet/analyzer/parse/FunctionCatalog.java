package dev.freshet.analyzer.parse;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The engine's catalogue of built-in functions and macros. Thread-safe. */
public final class FunctionCatalog {
    /** Keywords that read the clock. The parser cannot tell them from column names. */
    public static final Set<String> CLOCK_KEYWORDS =
            Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

    /** These read the clock, although the engine lists them as consistent. */
    private static final Set<String> CLOCK_FUNCTIONS = Set.of("current_localtime", "current_localtimestamp");

    private final Set<String> names = new HashSet<>();
    private final Set<String> aggregateNames = new HashSet<>();
    private final Set<String> listFunctionNames = new HashSet<>();
    private final Set<String> volatileNames = new HashSet<>(CLOCK_FUNCTIONS);
    private final Map<String, List<String>> macroBodies = new HashMap<>();
    private final Map<String, List<Expression>> parsedMacros = new ConcurrentHashMap<>();
    private final SqlParser parser;

    public FunctionCatalog(SqlEngine engine) {
        parser = new SqlParser(engine);
        record Entry(
                String name,
                Optional<String> macroBody,
                boolean isAggregate,
                boolean isVolatile,
                boolean returnsList) {}
        try (SqlSession session = engine.openSession()) {
            for (Entry function : session.queryList(
                    """
                    SELECT lower(function_name), macro_definition, bool_or(function_type = 'aggregate'),
                        bool_or(stability <> 'CONSISTENT' AND function_name <> 'error'),
                        bool_and(return_type LIKE '%[]' OR return_type = 'LIST')
                    FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro', 'window') GROUP BY ALL
                    """,
                    row -> new Entry(
                            row.getString(1),
                            Optional.ofNullable(row.getString(2)),
                            row.getBoolean(3),
                            row.getBoolean(4),
                            row.getBoolean(5)))) {
                names.add(function.name());
                function.macroBody()
                        .ifPresent(body -> macroBodies
                                .computeIfAbsent(function.name(), name -> new ArrayList<>())
                                .add(body));
                if (function.isAggregate()) {
                    aggregateNames.add(function.name());
                }
                if (function.isVolatile()) {
                    volatileNames.add(function.name());
                }
                if (function.returnsList()) {
                    listFunctionNames.add(function.name());
                }
            }
        }
    }

    /** Whether the engine has a scalar, aggregate or window function named {@code name}, in lower case. */
    public boolean isBuiltIn(String name) {
        return names.contains(name);
    }

    /** Whether {@code expression} is a call that returns a list for any arguments. */
    public boolean returnsList(Expression expression) {
        return expression instanceof Call call && listFunctionNames.contains(call.function());
    }

    /** Whether {@code expression} is a call, without OVER, of an aggregate or of a macro that holds one. */
    public boolean isAggregate(Expression expression) {
        return expression instanceof Call
                && matchesAfterExpansion(expression, part -> aggregateNames.contains(getFunctionName(part)));
    }

    /** Whether {@code expression} is a call that returns several rows for one input row. */
    public boolean isUnnest(Expression expression) {
        return matchesAfterExpansion(
                expression,
                part -> getFunctionName(part).equals("unnest")
                        || getFunctionName(part).equals("unlist"));
    }

    /** Whether {@code expression} is a call or keyword whose value depends on the clock or on a random generator. */
    public boolean isVolatile(Expression expression) {
        return matchesAfterExpansion(
                expression,
                part -> volatileNames.contains(getFunctionName(part))
                        || (part instanceof Call call
                                && call.function().equals("age")
                                && call.arguments().size() < 2)
                        || (part instanceof Name name && CLOCK_KEYWORDS.contains(name.getIdentifier())));
    }

    /** The function that {@code expression} calls, with or without OVER; the empty string if it is no call. */
    public static String getFunctionName(Expression expression) {
        return expression instanceof WindowCall window
                ? window.call().function()
                : expression instanceof Call call ? call.function() : "";
    }

    /** Whether {@code test} holds for {@code expression} itself or, if that calls a macro, for any part of the macro's expansion. */
    public boolean matchesAfterExpansion(Expression expression, Predicate<Expression> test) {
        return matchesAfterExpansion(expression, test, new HashSet<>());
    }

    private boolean matchesAfterExpansion(Expression expression, Predicate<Expression> test, Set<String> visited) {
        String name = getFunctionName(expression);
        return test.test(expression)
                || (macroBodies.containsKey(name)
                        && visited.add(name)
                        && parseMacro(name).stream().anyMatch(part -> matchesAfterExpansion(part, test, visited)));
    }

    /** All expressions in all overloads of a macro. */
    private List<Expression> parseMacro(String macro) {
        return parsedMacros.computeIfAbsent(
                macro,
                name -> macroBodies.getOrDefault(name, List.of()).stream()
                        .flatMap(body -> parser
                                .parse("SELECT ", new SqlText(body), "")
                                .toSyntaxTree(new SqlText(body), "SELECT ")
                                .getRoot()
                                .getExpressions()
                                .stream())
                        .flatMap(Expression::streamTree)
                        .toList());
    }
}
