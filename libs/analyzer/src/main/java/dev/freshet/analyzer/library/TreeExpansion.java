package dev.freshet.analyzer.library;

import static dev.freshet.analyzer.parse.ParseNodeEditor.createColumnReference;
import static dev.freshet.analyzer.parse.ParseNodeEditor.mapChildren;
import static dev.freshet.analyzer.parse.ParseNodeEditor.withField;

import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.engine.Sql;
import dev.freshet.model.catalog.MacroDefinition;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.ViewDefinition;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The expansion of one statement. Each view becomes a common table expression of the outermost query, and each macro is
 * inlined. The expansion is hygienic: a name in an argument never resolves to a table or lambda parameter of the macro's
 * body, and a table in a body never resolves to a common table expression of the caller. Not thread-safe.
 */
final class TreeExpansion {
    private static final int MAX_NESTING = 64;
    private static final int MAX_NODE_COUNT = 2_000_000;

    /**
     * What the names in one text refer to.
     *
     * @param commonTables those that the text defines
     * @param callerCommonTables those of the texts that it is inlined in
     * @param substitutions the expanded value of each parameter of the macro that the text is the body of
     */
    private record Scope(
            Set<String> commonTables,
            Set<String> callerCommonTables,
            Map<String, Substitution> substitutions,
            boolean isMacroBody) {
        static final Scope TOP_LEVEL = new Scope(Set.of(), Set.of(), Map.of(), false);

        Scope withCommonTable(String name) {
            return new Scope(union(commonTables, Set.of(name)), callerCommonTables, substitutions, isMacroBody);
        }

        Scope enterMacro(Map<String, Substitution> arguments) {
            return new Scope(Set.of(), union(commonTables, callerCommonTables), arguments, true);
        }

        private static Set<String> union(Set<String> first, Set<String> second) {
            return Stream.concat(first.stream(), second.stream()).collect(Collectors.toSet());
        }
    }

    /** An expression, and the number of nodes that each use of it adds. */
    private record Substitution(ParseNode value, int nodeCount) {}

    private final LibraryExpander expander;
    private final SqlLibrary library;
    private final Map<String, ParseNode> hoistedTables = new LinkedHashMap<>();
    private final Set<String> views = new TreeSet<>();
    private final Set<String> macros = new TreeSet<>();
    private final List<String> stack = new ArrayList<>();
    private int nodeCount;
    private int replacementCount;

    TreeExpansion(LibraryExpander expander, SqlLibrary library) {
        this.expander = expander;
        this.library = library;
    }

    boolean isUnchanged() {
        return replacementCount == 0;
    }

    Set<String> getViews() {
        return views;
    }

    Set<String> getMacros() {
        return macros;
    }

    ParseNode expandQuery(ParseNode query) {
        ParseNode expanded = expand(query, Scope.TOP_LEVEL);
        ParseNode from = expanded.getField("from_table");
        // The engine prints DESCRIBE and SUMMARIZE without a WITH clause of their own.
        return from.isKind("SHOW_REF") && from.hasField("query")
                ? withField(
                        expanded, "from_table", withField(from, "query", prependHoistedTables(from.getField("query"))))
                : prependHoistedTables(expanded);
    }

    private ParseNode prependHoistedTables(ParseNode expanded) {
        List<ParseNode> entries = new ArrayList<>();
        hoistedTables.forEach((name, body) -> {
            ParseNode template = expander.parseQuery("WITH t AS NOT MATERIALIZED (SELECT 1) FROM t")
                    .getField("cte_map")
                    .getList("map")
                    .get(0);
            entries.add(withField(
                    withField(template, "key", name),
                    "value",
                    withField(template.getField("value"), "query_node", body)));
        });
        entries.addAll(expanded.getField("cte_map").getList("map"));
        return withField(expanded, "cte_map", withField(expanded.getField("cte_map"), "map", entries));
    }

    ParseNode expandExpression(ParseNode expression) {
        return expand(expression, Scope.TOP_LEVEL);
    }

    private ParseNode expand(ParseNode node, Scope scope) {
        countNodes(1);
        if (node.hasField("cte_map")) {
            return expandQueryNode(node, scope);
        } else if (node.isKind("BASE_TABLE")) {
            return expandTable(node, scope);
        } else if (node.isKind("TABLE_FUNCTION")
                && findMacro(node.getField("function")).isPresent()) {
            return expandTableMacro(node, scope);
        } else if (node.isKind("COLUMN_REF")) {
            return substitute(node, scope);
        } else if (node.isKind("LAMBDA")
                && scope.isMacroBody()
                && node.getText("syntax_type").equals("LAMBDA_KEYWORD")) {
            return renameLambdaParameters(node, scope);
        } else if (node.isKind("FUNCTION") || node.isKind("WINDOW")) {
            ParseNode call = unchain(node, scope);
            Optional<MacroDefinition> macro = findMacro(call);
            return macro.isPresent()
                    ? withField(expandScalarMacro(macro.get(), call, scope), "alias", node.getText("alias"))
                    : expandChildren(call, scope);
        }
        return expandChildren(node, scope);
    }

    private ParseNode expandChildren(ParseNode node, Scope scope) {
        return mapChildren(node, child -> expand(child, scope));
    }

    private ParseNode expandQueryNode(ParseNode query, Scope enclosing) {
        Scope scope = enclosing;
        List<ParseNode> entries = new ArrayList<>();
        for (ParseNode entry : query.getField("cte_map").getList("map")) {
            entries.add(expand(entry, scope));
            scope = scope.withCommonTable(entry.getIdentifier("key"));
        }
        boolean isRecursive = query.isKind("RECURSIVE_CTE_NODE");
        ParseNode expanded = expandChildren(
                query.withoutFields("cte_map", "select_list", "left"),
                isRecursive ? scope.withCommonTable(query.getIdentifier("cte_name")) : scope);
        if (query.hasField("left")) {
            expanded = withField(expanded, "left", expand(query.getField("left"), scope));
        }
        if (query.hasField("select_list")) {
            Scope itemScope = scope;
            expanded = withField(
                    expanded,
                    "select_list",
                    query.getList("select_list").stream()
                            .map(item -> expandSelectItem(item, itemScope))
                            .toList());
        }
        return withField(expanded, "cte_map", withField(query.getField("cte_map"), "map", entries));
    }

    /** An item without an alias keeps the column name that the engine derives from its original text. */
    private ParseNode expandSelectItem(ParseNode item, Scope scope) {
        int countBefore = replacementCount;
        ParseNode expanded = expand(item, scope);
        if (replacementCount == countBefore
                || !item.getText("alias").isEmpty()
                || expanded.streamExpressions().anyMatch(part -> part.isKind("STAR"))) {
            return expanded;
        }
        List<ParseNode> path = item.getList("column_names");
        return withField(
                expanded,
                "alias",
                path.isEmpty()
                        ? expander.printExpression(item)
                        : path.get(path.size() - 1).getText());
    }

    private ParseNode expandTable(ParseNode table, Scope scope) {
        List<String> path = getPath(table);
        String name = path.get(0);
        ViewDefinition view = library.views().get(name);
        if (path.size() > 1
                || scope.commonTables().contains(name)
                || (view == null && !scope.callerCommonTables().contains(name))) {
            return table;
        }
        String hoistedName = (view == null ? "table " : "view ") + name;
        if (view == null) {
            hoistedTables.put(hoistedName, expander.parseQuery("FROM " + Sql.quoteIdentifier(name)));
        } else if (!hoistedTables.containsKey(hoistedName)) {
            views.add(name);
            hoistedTables.put(
                    hoistedName, expandNested(name, () -> expand(expander.parseQuery(view.sql()), Scope.TOP_LEVEL)));
        }
        replacementCount++;
        ParseNode reference =
                expander.parseQuery("FROM " + Sql.quoteIdentifier(hoistedName)).getField("from_table");
        ParseNode renamed = withField(
                withField(table, "table_name", hoistedName), "qualified_name", reference.getField("qualified_name"));
        return table.getText("alias").isEmpty() ? withField(renamed, "alias", name) : renamed;
    }

    private ParseNode expandScalarMacro(MacroDefinition macro, ParseNode call, Scope scope) {
        if (macro.returnsTable()) {
            throw createError(macro.name() + "() is a table macro, so it belongs in FROM.");
        }
        ParseNode body = expander.parseExpression(macro.body());
        Map<String, Substitution> arguments = bindArguments(macro, call, scope);
        List<ParseNode> isolated = isolateArguments(
                arguments,
                name -> body.streamExpressions()
                        .anyMatch(part -> part.isKind("SUBQUERY") && referencesName(part.getField("subquery"), name)));
        ParseNode expanded = expandNested(macro.name() + "()", () -> expand(body, scope.enterMacro(arguments)));
        if (isolated.isEmpty()) {
            return expanded;
        }
        ParseNode template = expander.parseExpression("SELECT 1 FROM (SELECT 1)");
        ParseNode query = getSubquery(template);
        return withSubquery(
                template,
                withField(
                        withField(query, "select_list", List.of(withField(expanded, "alias", ""))),
                        "from_table",
                        selectArguments(query.getField("from_table"), isolated)));
    }

    private ParseNode expandTableMacro(ParseNode table, Scope scope) {
        ParseNode call = table.getField("function");
        MacroDefinition macro = findMacro(call).orElseThrow();
        if (!macro.returnsTable() || !table.getText("with_ordinality").equals("WITHOUT_ORDINALITY")) {
            throw createError(macro.name()
                    + (macro.returnsTable()
                            ? "() is a macro, which cannot have WITH ORDINALITY."
                            : "() is a scalar macro. A macro for FROM is defined with AS TABLE."));
        }
        Map<String, Substitution> arguments = bindArguments(macro, call, scope);
        List<ParseNode> isolated = isolateArguments(arguments, name -> true);
        ParseNode body = expandNested(
                macro.name() + "()", () -> expand(expander.parseQuery(macro.body()), scope.enterMacro(arguments)));
        if (!isolated.isEmpty()) {
            ParseNode template = expander.parseQuery("SELECT _body.* FROM (SELECT 1), (SELECT 1) AS _body");
            ParseNode join = template.getField("from_table");
            body = withField(
                    template,
                    "from_table",
                    withField(
                            withField(join, "left", selectArguments(join.getField("left"), isolated)),
                            "right",
                            withSubquery(join.getField("right"), body)));
        }
        ParseNode subquery = withSubquery(expander.parseQuery("FROM (SELECT 1)").getField("from_table"), body);
        subquery = withField(
                withField(subquery, "alias", table.getText("alias").isEmpty() ? macro.name() : table.getText("alias")),
                "column_name_alias",
                table.getField("column_name_alias"));
        return table.hasField("sample") ? withField(subquery, "sample", table.getField("sample")) : subquery;
    }

    private Map<String, Substitution> bindArguments(MacroDefinition macro, ParseNode call, Scope scope) {
        String signature =
                macro.name() + "(" + Sql.join(macro.parameters(), MacroDefinition.MacroParameter::name) + ")";
        if (call.isKind("WINDOW")
                || call.getFlag("distinct")
                || call.getFlag("export_state")
                || call.hasField("filter")
                || !call.getField("order_bys").getList("orders").isEmpty()) {
            throw createError("The macro " + signature
                    + " cannot have OVER, DISTINCT, FILTER or ORDER BY. Write them in its body.");
        }
        Map<String, ParseNode> written = new HashMap<>();
        for (ParseNode argument : call.getList("arguments")) {
            String name = argument.getText("name").isEmpty()
                            && written.size() < macro.parameters().size()
                    ? macro.parameters().get(written.size()).name()
                    : argument.getIdentifier("name");
            if (macro.parameters().stream()
                            .noneMatch(parameter -> parameter.name().equals(name))
                    || written.put(name, argument.getField("expression")) != null) {
                throw createError("The macro " + signature
                        + (name.isEmpty()
                                ? " is called with " + call.getList("arguments").size() + " arguments."
                                : " is called with an unknown or repeated argument '" + name + "'."));
            }
        }
        Map<String, Substitution> arguments = new LinkedHashMap<>();
        for (MacroDefinition.MacroParameter parameter : macro.parameters()) {
            int countBefore = nodeCount;
            ParseNode value = Optional.ofNullable(written.get(parameter.name()))
                    .map(argument -> expand(argument, scope))
                    .or(() -> parameter
                            .defaultValue()
                            .map(sql -> expandNested(
                                    macro.name() + "()",
                                    () -> expand(expander.parseExpression(sql), scope.enterMacro(Map.of())))))
                    .map(argument -> withField(argument, "alias", ""))
                    .orElseThrow(() -> createError("The macro " + signature + " is called without an argument for '"
                            + parameter.name() + "'."));
            ParseNode typed = parameter
                    .type()
                    .map(type -> withField(expander.parseExpression("CAST(NULL AS " + type + "\n)"), "child", value))
                    .orElse(value);
            arguments.put(parameter.name(), new Substitution(typed, nodeCount - countBefore));
        }
        macros.add(macro.name());
        replacementCount++;
        return arguments;
    }

    /**
     * Replaces each argument that a query of the body could capture a name of with a column that has a unique name.
     *
     * @return the select items that compute those columns
     */
    private List<ParseNode> isolateArguments(Map<String, Substitution> arguments, Predicate<String> isUsedInQuery) {
        List<ParseNode> items = new ArrayList<>();
        arguments.replaceAll((name, argument) -> {
            if (!isUsedInQuery.test(name)
                    || argument.value()
                            .streamExpressions()
                            .noneMatch(part -> part.isKind("COLUMN_REF") || part.isKind("SUBQUERY"))) {
                return argument;
            }
            String column = createUniqueName(name);
            items.add(withField(argument.value(), "alias", column));
            return new Substitution(createColumnReference(List.of(column)), 1);
        });
        return items;
    }

    private ParseNode renameLambdaParameters(ParseNode lambda, Scope scope) {
        Map<String, Substitution> substitutions = new HashMap<>(scope.substitutions());
        lambda.getField("lhs")
                .streamExpressions()
                .map(ParseNode::getUnqualifiedName)
                .filter(name -> !name.isEmpty())
                .forEach(name -> substitutions.put(
                        name, new Substitution(createColumnReference(List.of(createUniqueName(name))), 1)));
        return expandChildren(lambda, new Scope(scope.commonTables(), scope.callerCommonTables(), substitutions, true));
    }

    private ParseNode substitute(ParseNode column, Scope scope) {
        Substitution substitution =
                scope.substitutions().get(column.getIdentifiers("column_names").get(0));
        if (substitution == null) {
            return column;
        }
        countNodes(substitution.nodeCount());
        replacementCount++;
        ParseNode value = substitution.value();
        List<ParseNode> path = column.getList("column_names");
        for (ParseNode field : path.subList(1, path.size())) {
            ParseNode template = expander.parseExpression("(NULL)." + Sql.quoteIdentifier(field.getText()));
            value = withField(
                    template,
                    "children",
                    List.of(value, template.getList("children").get(1)));
        }
        return withField(value, "alias", column.getText("alias"));
    }

    /** Rewrites {@code x.f(y)} as {@code f(x, y)} if {@code f} is a macro or {@code x} is a parameter. */
    private ParseNode unchain(ParseNode call, Scope scope) {
        List<String> path = getPath(call);
        if (path.size() < 2
                || !(library.macros().containsKey(call.getFunctionName())
                        || scope.substitutions().containsKey(path.get(0)))) {
            return call;
        }
        String receiver = call.getField("qualified_name").getList("path").stream()
                .limit(path.size() - 1L)
                .map(part -> Sql.quoteIdentifier(part.getText()))
                .collect(Collectors.joining("."));
        ParseNode template =
                expander.parseExpression(Sql.quoteIdentifier(call.getFunctionName()) + "(" + receiver + ")");
        ParseNode unqualified = withField(
                withField(withField(call, "schema", ""), "catalog", ""),
                "qualified_name",
                template.getField("qualified_name"));
        return withField(
                unqualified,
                "arguments",
                Stream.concat(template.getList("arguments").stream(), call.getList("arguments").stream())
                        .toList());
    }

    private ParseNode expandNested(String name, Supplier<ParseNode> expansion) {
        if (stack.contains(name)) {
            throw createError("Views and macros cannot be recursive: "
                    + String.join(" -> ", stack.subList(stack.indexOf(name), stack.size())) + " -> " + name + ".");
        }
        if (stack.size() == MAX_NESTING) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Views and macros are nested deeper than the limit of " + MAX_NESTING + ", at " + name + ".");
        }
        stack.add(name);
        ParseNode expanded = expansion.get();
        stack.remove(stack.size() - 1);
        return expanded;
    }

    private void countNodes(int count) {
        nodeCount += count;
        if (nodeCount > MAX_NODE_COUNT && !isUnchanged()) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "With its macros expanded, the SQL is longer than the limit of " + SqlParser.MAX_LENGTH
                            + " characters.");
        }
    }

    private String createUniqueName(String name) {
        return "_macro" + replacementCount++ + "_" + name;
    }

    private Optional<MacroDefinition> findMacro(ParseNode call) {
        return Optional.ofNullable(library.macros().get(call.getFunctionName()))
                .filter(macro -> getPath(call).size() == 1);
    }

    private static boolean referencesName(ParseNode node, String name) {
        return node.getIdentifiers("column_names").indexOf(name) == 0
                || (node.isKind("FUNCTION") && getPath(node).indexOf(name) == 0)
                || node.getChildren().stream().anyMatch(child -> referencesName(child, name));
    }

    private static ParseNode selectArguments(ParseNode subqueryTemplate, List<ParseNode> items) {
        return withSubquery(subqueryTemplate, withField(getSubquery(subqueryTemplate), "select_list", items));
    }

    private static ParseNode getSubquery(ParseNode owner) {
        return owner.getField("subquery").getField("node");
    }

    private static ParseNode withSubquery(ParseNode owner, ParseNode query) {
        return withField(owner, "subquery", withField(owner.getField("subquery"), "node", query));
    }

    private static List<String> getPath(ParseNode node) {
        return node.getField("qualified_name").getIdentifiers("path");
    }

    private static FreshetException createError(String message) {
        return new FreshetException(ErrorCode.INVALID_SQL, message);
    }
}
