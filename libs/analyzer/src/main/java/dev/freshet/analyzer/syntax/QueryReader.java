package dev.freshet.analyzer.syntax;

import static dev.freshet.analyzer.syntax.ParseTreeReader.readFlag;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readIdentifier;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readIdentifiers;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readList;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readOptional;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readText;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Converts the queries and table references of the engine's parse tree. */
final class QueryReader {
    private final ParseTreeReader tree;
    private final ExpressionReader expressions;

    QueryReader(ParseTreeReader tree) {
        this.tree = tree;
        this.expressions = new ExpressionReader(tree, this::readQuery);
    }

    QueryNode readQuery(JsonNode node) {
        return switch (node.path("type").asText()) {
            case "SELECT_NODE" -> readSelect(node);
            case "SET_OPERATION_NODE" -> {
                tree.requireOnlyFields(node, "cte_map", "modifiers", "setop_type", "setop_all", "children");
                String operator = readText(node, "setop_type");
                yield new QueryNode.Compound(
                        readWith(node),
                        tree.readEnum(node, SetOperator.class, operator.replace("_BY_NAME", "")),
                        readFlag(node, "setop_all"),
                        operator.endsWith("_BY_NAME"),
                        readList(node, "children", this::readQuery),
                        readModifiers(node));
            }
            case "RECURSIVE_CTE_NODE" -> {
                tree.requireOnlyFields(
                        node,
                        "cte_map",
                        "modifiers",
                        "cte_name",
                        "union_all",
                        "left",
                        "right",
                        "aliases",
                        "key_targets");
                yield new QueryNode.Recursive(
                        readWith(node),
                        readIdentifier(node, "cte_name"),
                        readQuery(node.required("left")),
                        readQuery(node.required("right")),
                        expressions.readAll(node, "key_targets"),
                        readModifiers(node));
            }
            default -> throw tree.reject(node, "Only a query that reads is allowed, also inside WITH.");
        };
    }

    private QueryNode readSelect(JsonNode node) {
        tree.requireOnlyFields(
                node,
                "cte_map",
                "modifiers",
                "select_list",
                "from_table",
                "where_clause",
                "group_expressions",
                "group_sets",
                "aggregate_handling",
                "having",
                "qualify",
                "sample");
        return new QueryNode.Select(
                readWith(node),
                readList(
                        node,
                        "select_list",
                        item -> new QueryNode.SelectItem(expressions.read(item), readIdentifier(item, "alias"))),
                readTable(node.required("from_table")),
                readOptional(node, "where_clause", expressions::read),
                new QueryNode.GroupBy(
                        readText(node, "aggregate_handling").equals("FORCE_AGGREGATES"),
                        expressions.readAll(node, "group_expressions"),
                        readList(
                                node,
                                "group_sets",
                                set -> set.valueStream().map(JsonNode::asInt).collect(Collectors.toUnmodifiableSet()))),
                readOptional(node, "having", expressions::read),
                readOptional(node, "qualify", expressions::read),
                node.hasNonNull("sample"),
                readModifiers(node));
    }

    private List<QueryNode.CommonTable> readWith(JsonNode query) {
        return readList(query.required("cte_map"), "map", entry -> {
            JsonNode value = entry.required("value");
            QueryNode body = readQuery(value.path("query_node"));
            tree.requireOnlyFields(value, "aliases", "materialized", "key_targets", "payload_aggregates", "query_node");
            List<Expression> keys = new ArrayList<>(expressions.readAll(value, "key_targets"));
            keys.addAll(expressions.readAll(value, "payload_aggregates"));
            return new QueryNode.CommonTable(
                    readIdentifier(entry, "key"), readIdentifiers(value, "aliases"), body, List.copyOf(keys));
        });
    }

    private QueryNode.Modifiers readModifiers(JsonNode query) {
        Map<String, JsonNode> byType = new HashMap<>();
        for (JsonNode modifier : query.required("modifiers")) {
            String type = readText(modifier, "type");
            tree.requireOnlyFields(modifier, "distinct_on_targets", "orders", "limit", "offset", "limit_type");
            if (!Set.of("DISTINCT_MODIFIER", "ORDER_MODIFIER", "LIMIT_MODIFIER").contains(type)
                    || byType.put(type, modifier) != null) {
                throw tree.reject(query, "This kind of clause (" + type + ") is not allowed here.");
            }
        }
        Optional<JsonNode> distinct = Optional.ofNullable(byType.get("DISTINCT_MODIFIER"));
        Optional<JsonNode> limit = Optional.ofNullable(byType.get("LIMIT_MODIFIER"));
        return new QueryNode.Modifiers(
                distinct.isPresent(),
                distinct.map(node -> expressions.readAll(node, "distinct_on_targets"))
                        .orElse(List.of()),
                Optional.ofNullable(byType.get("ORDER_MODIFIER"))
                        .map(node -> expressions.readSortKeys(node, "orders"))
                        .orElse(List.of()),
                limit.flatMap(node -> readOptional(node, "limit", expressions::read)),
                limit.filter(node -> !readText(node, "limit_type").equals("ROW_COUNT"))
                        .isPresent(),
                limit.flatMap(node -> readOptional(node, "offset", expressions::read)));
    }

    private TableReference readTable(JsonNode node) {
        TableReference table = tree.recordOffset(node, readUnsampledTable(node));
        return node.hasNonNull("sample") ? tree.recordOffset(node, new TableReference.Sampled(table)) : table;
    }

    private TableReference readUnsampledTable(JsonNode node) {
        String type = readText(node, "type");
        return switch (type) {
            case "EMPTY" -> new TableReference.Absent();
            case "BASE_TABLE" -> {
                tree.requireOnlyFields(
                        node,
                        "sample",
                        "column_name_alias",
                        "catalog_name",
                        "schema_name",
                        "table_name",
                        "qualified_name",
                        "at_clause");
                yield new TableReference.Named(
                        readIdentifiers(node.required("qualified_name"), "path"),
                        readAlias(node),
                        node.hasNonNull("at_clause"));
            }
            case "SUBQUERY" -> {
                tree.requireOnlyFields(node, "sample", "column_name_alias", "subquery");
                yield new TableReference.Derived(
                        readQuery(node.required("subquery").required("node")), readAlias(node));
            }
            case "TABLE_FUNCTION" -> {
                tree.requireOnlyFields(node, "sample", "column_name_alias", "function", "with_ordinality");
                if (!(expressions.read(node.required("function")) instanceof Expression.Call call)) {
                    throw tree.reject(node, "This kind of table function is not allowed.");
                }
                yield new TableReference.FunctionCall(
                        call, !readText(node, "with_ordinality").equals("WITHOUT_ORDINALITY"), readAlias(node));
            }
            case "EXPRESSION_LIST" -> {
                tree.requireOnlyFields(node, "sample", "expected_names", "expected_types", "values");
                yield new TableReference.ValueList(
                        readList(
                                node,
                                "values",
                                row -> row.valueStream().map(expressions::read).toList()),
                        readAlias(node));
            }
            case "JOIN" -> readJoin(node);
            case "PIVOT" -> readPivot(node);
            case "SHOW_REF" -> {
                tree.requireOnlyFields(
                        node,
                        "sample",
                        "query",
                        "show_type",
                        "catalog_name",
                        "schema_name",
                        "table_name",
                        "qualified_name");
                yield new TableReference.Shown(readOptional(node, "query", this::readQuery));
            }
            default -> throw tree.reject(node, "This kind of table (" + type + ") is not allowed.");
        };
    }

    private TableReference readJoin(JsonNode node) {
        tree.requireOnlyFields(
                node,
                "sample",
                "left",
                "right",
                "condition",
                "join_type",
                "ref_type",
                "using_columns",
                "delim_flipped",
                "duplicate_eliminated_columns",
                "is_implicit",
                "ranking_expression",
                "nearest_count",
                "nearest_order_type",
                "nearest_approx");
        String method = readText(node, "ref_type");
        return new TableReference.Joined(
                tree.readEnum(node, JoinKind.class, readText(node, "join_type").replace("OUTER", "FULL")),
                tree.readEnum(node, TableReference.JoinMethod.class, method.equals("CROSS") ? "REGULAR" : method),
                readTable(node.required("left")),
                readTable(node.required("right")),
                readOptional(node, "condition", expressions::read),
                readIdentifiers(node, "using_columns"),
                readOptional(node, "ranking_expression", expressions::read).stream()
                        .toList());
    }

    private TableReference readPivot(JsonNode node) {
        tree.requireOnlyFields(
                node,
                "sample",
                "column_name_alias",
                "source",
                "aggregates",
                "unpivot_names",
                "pivots",
                "groups",
                "include_nulls");
        List<Expression> operands = new ArrayList<>(expressions.readAll(node, "aggregates"));
        List<Expression> entries = new ArrayList<>();
        for (JsonNode pivot : node.required("pivots")) {
            tree.requireOnlyFields(pivot, "pivot_expressions", "unpivot_names", "entries", "pivot_enum");
            operands.addAll(expressions.readAll(pivot, "pivot_expressions"));
            for (JsonNode entry : pivot.required("entries")) {
                tree.requireOnlyFields(entry, "values", "star_expr");
                readOptional(entry, "star_expr", expressions::read).ifPresent(entries::add);
                entry.required("values")
                        .forEach(value -> entries.add(new Expression.Literal(
                                Expression.Literal.Kind.STRING,
                                value.path("value").asText())));
            }
        }
        return new TableReference.Pivoted(
                readTable(node.required("source")),
                !node.required("unpivot_names").isEmpty(),
                readIdentifiers(node, "groups"),
                List.copyOf(operands),
                List.copyOf(entries),
                readAlias(node));
    }

    private static TableReference.Alias readAlias(JsonNode table) {
        return new TableReference.Alias(
                readIdentifier(table, "alias"),
                table.has("column_name_alias") ? readIdentifiers(table, "column_name_alias") : List.of());
    }
}
