package dev.freshet.analyzer.syntax;

import static dev.freshet.analyzer.syntax.ParseTreeReader.readFlag;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readIdentifier;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readIdentifiers;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readList;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readOptional;
import static dev.freshet.analyzer.syntax.ParseTreeReader.readText;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.analyzer.syntax.Expression.AnyComparison;
import dev.freshet.analyzer.syntax.Expression.Argument;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Collate;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Lambda;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.analyzer.syntax.Expression.Star;
import dev.freshet.analyzer.syntax.Expression.StarColumn;
import dev.freshet.analyzer.syntax.Expression.SubqueryKind;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.engine.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Converts the expressions of the engine's parse tree. */
final class ExpressionReader {
    private static final Map<String, Operator> OPERATORS = Map.ofEntries(
            Map.entry("CONJUNCTION_AND", Operator.AND),
            Map.entry("CONJUNCTION_OR", Operator.OR),
            Map.entry("OPERATOR_NOT", Operator.NOT),
            Map.entry("OPERATOR_IS_NULL", Operator.IS_NULL),
            Map.entry("OPERATOR_IS_NOT_NULL", Operator.IS_NOT_NULL),
            Map.entry("COMPARE_IN", Operator.IN),
            Map.entry("OPERATOR_COALESCE", Operator.COALESCE),
            Map.entry("OPERATOR_TRY", Operator.TRY),
            Map.entry("GROUPING_FUNCTION", Operator.GROUPING),
            Map.entry("ARRAY_CONSTRUCTOR", Operator.ARRAY_CONSTRUCTOR),
            Map.entry("ARRAY_EXTRACT", Operator.SUBSCRIPT),
            Map.entry("ARRAY_SLICE", Operator.SLICE),
            Map.entry("STRUCT_EXTRACT", Operator.FIELD),
            Map.entry("OPERATOR_UNPACK", Operator.UNPACK));

    private static final Map<String, ComparisonOperator> COMPARISONS = Map.of(
            "COMPARE_EQUAL",
            ComparisonOperator.EQUAL,
            "COMPARE_NOTEQUAL",
            ComparisonOperator.NOT_EQUAL,
            "COMPARE_LESSTHAN",
            ComparisonOperator.LESS,
            "COMPARE_LESSTHANOREQUALTO",
            ComparisonOperator.LESS_OR_EQUAL,
            "COMPARE_GREATERTHAN",
            ComparisonOperator.GREATER,
            "COMPARE_GREATERTHANOREQUALTO",
            ComparisonOperator.GREATER_OR_EQUAL,
            "COMPARE_DISTINCT_FROM",
            ComparisonOperator.DISTINCT,
            "COMPARE_NOT_DISTINCT_FROM",
            ComparisonOperator.NOT_DISTINCT);

    private final ParseTreeReader tree;
    private final Function<JsonNode, QueryNode> queries;

    ExpressionReader(ParseTreeReader tree, Function<JsonNode, QueryNode> queries) {
        this.tree = tree;
        this.queries = queries;
    }

    Expression read(JsonNode node) {
        return tree.recordOffset(node, convert(node));
    }

    List<Expression> readAll(JsonNode node, String field) {
        return readList(node, field, this::read);
    }

    List<SortKey> readSortKeys(JsonNode node, String field) {
        return readList(node, field, key -> {
            tree.requireOnlyFields(key, "null_order", "expression");
            return new SortKey(
                    readField(key, "expression"),
                    readText(key, "type").equals("DESCENDING"),
                    readText(key, "null_order").endsWith("FIRST"));
        });
    }

    private Expression readField(JsonNode node, String field) {
        return read(node.required(field));
    }

    private Expression convert(JsonNode node) {
        String kind = readText(node, "class");
        return switch (kind) {
            case "CONSTANT" -> {
                tree.requireOnlyFields(node, "literal");
                JsonNode literal = node.required("literal");
                yield new Literal(
                        tree.readEnum(
                                node,
                                Literal.Kind.class,
                                readText(literal, "kind").replace("_LITERAL", "")),
                        literal.path("text").asText());
            }
            case "COLUMN_REF" -> {
                tree.requireOnlyFields(node, "column_names");
                yield new Name(readList(node, "column_names", JsonNode::asText));
            }
            case "PARAMETER" -> new Expression.Parameter(readIdentifier(node, "identifier"));
            case "POSITIONAL_REFERENCE" ->
                new Expression.Position(node.required("index").asInt());
            case "FUNCTION" -> {
                tree.requireOnlyFields(
                        node,
                        "function_name",
                        "schema",
                        "catalog",
                        "qualified_name",
                        "arguments",
                        "distinct",
                        "filter",
                        "order_bys",
                        "is_operator",
                        "export_state");
                yield readCall(node, "filter", readSortKeys(node.required("order_bys"), "orders"));
            }
            case "WINDOW" -> readWindow(node);
            case "COMPARISON" -> {
                tree.requireOnlyFields(node, "left", "right");
                yield new Comparison(
                        lookUp(COMPARISONS, node, "type"), readField(node, "left"), readField(node, "right"));
            }
            case "CONJUNCTION", "OPERATOR" -> {
                tree.requireOnlyFields(node, "children");
                yield readText(node, "type").equals("COMPARE_NOT_IN")
                        ? Operation.of(Operator.NOT, new Operation(Operator.IN, readAll(node, "children")))
                        : new Operation(lookUp(OPERATORS, node, "type"), readAll(node, "children"));
            }
            case "BETWEEN" -> {
                tree.requireOnlyFields(node, "input", "lower", "upper");
                yield Operation.of(
                        Operator.BETWEEN, readField(node, "input"), readField(node, "lower"), readField(node, "upper"));
            }
            case "CASE" -> readCase(node);
            case "CAST" -> {
                tree.requireOnlyFields(node, "child", "try_cast", "type_expr");
                yield new Cast(
                        readField(node, "child"), readType(node.required("type_expr")), readFlag(node, "try_cast"));
            }
            case "COLLATE" -> {
                tree.requireOnlyFields(node, "child", "collation");
                yield new Collate(readField(node, "child"), readIdentifier(node, "collation"));
            }
            case "LAMBDA" -> readLambda(node);
            case "STAR" -> readStar(node);
            case "SUBQUERY" -> {
                tree.requireOnlyFields(node, "subquery_type", "subquery", "child", "comparison_type");
                yield new Expression.Subquery(
                        tree.readEnum(node, SubqueryKind.class, readText(node, "subquery_type")),
                        queries.apply(node.required("subquery").required("node")),
                        readOptional(
                                node,
                                "child",
                                child -> new AnyComparison(read(child), lookUp(COMPARISONS, node, "comparison_type"))));
            }
            default -> throw rejectKind(node, kind);
        };
    }

    private Call readCall(JsonNode node, String filterField, List<SortKey> orderBy) {
        List<String> path = readIdentifiers(node.required("qualified_name"), "path");
        return new Call(
                path.subList(0, path.size() - 1),
                readIdentifier(node, "function_name"),
                readList(
                        node,
                        "arguments",
                        argument -> new Argument(readText(argument, "name"), readField(argument, "expression"))),
                readFlag(node, "distinct"),
                readOptional(node, filterField, this::read),
                orderBy,
                node.path("export_state").asBoolean());
    }

    private Expression readWindow(JsonNode node) {
        tree.requireOnlyFields(
                node,
                "function_name",
                "schema",
                "catalog",
                "qualified_name",
                "arguments",
                "distinct",
                "filter_expr",
                "arg_orders",
                "partitions",
                "orders",
                "start",
                "end",
                "start_expr",
                "end_expr",
                "exclude_clause",
                "ignore_nulls",
                "has_ignore_nulls");
        String boundaries = readText(node, "start") + readText(node, "end");
        WindowFrame frame = new WindowFrame(
                boundaries.contains("_ROWS")
                        ? WindowFrame.Unit.ROWS
                        : boundaries.contains("_GROUPS") ? WindowFrame.Unit.GROUPS : WindowFrame.Unit.RANGE,
                readBoundary(node, "start"),
                readBoundary(node, "end"),
                tree.readEnum(
                        node,
                        WindowFrame.Exclusion.class,
                        readText(node, "exclude_clause").replace("NO_OTHER", "NO_OTHERS")));
        return new WindowCall(
                readCall(node, "filter_expr", readSortKeys(node, "arg_orders")),
                readFlag(node, "ignore_nulls"),
                readAll(node, "partitions"),
                readSortKeys(node, "orders"),
                frame);
    }

    private WindowFrame.Boundary readBoundary(JsonNode window, String field) {
        String direction = readText(window, field).replaceAll("^(UNBOUNDED|EXPR)_|_(ROWS|RANGE|GROUPS)$", "");
        return new WindowFrame.Boundary(
                tree.readEnum(window, WindowFrame.Direction.class, direction),
                readOptional(window, field + "_expr", this::read));
    }

    private Expression readCase(JsonNode node) {
        tree.requireOnlyFields(node, "case_checks", "else_expr");
        List<Expression> operands = new ArrayList<>();
        for (JsonNode check : node.required("case_checks")) {
            operands.add(readField(check, "when_expr"));
            operands.add(readField(check, "then_expr"));
        }
        operands.add(readField(node, "else_expr"));
        return new Operation(Operator.CASE, List.copyOf(operands));
    }

    /** The parser reads {@code a -> b} as a lambda, and the engine accepts it only as the JSON operator. */
    private Expression readLambda(JsonNode node) {
        tree.requireOnlyFields(node, "lhs", "expr", "syntax_type");
        Expression left = readField(node, "lhs");
        Expression body = readField(node, "expr");
        return readText(node, "syntax_type").equals("LAMBDA_KEYWORD")
                ? new Lambda(left.findAll(Name.class).map(Name::getIdentifier).toList(), body)
                : Operation.of(Operator.JSON_ARROW, left, body);
    }

    private Expression readStar(JsonNode node) {
        tree.requireOnlyFields(
                node,
                "relation_name",
                "columns",
                "expr",
                "exclude_list",
                "qualified_exclude_list",
                "replace_list",
                "rename_list");
        List<StarColumn> excluded =
                new ArrayList<>(readList(node, "qualified_exclude_list", ExpressionReader::readStarColumn));
        readIdentifiers(node, "exclude_list").forEach(name -> excluded.add(new StarColumn("", name)));
        Map<String, Expression> replaced = new LinkedHashMap<>();
        node.required("replace_list")
                .forEach(entry -> replaced.put(readIdentifier(entry, "key"), readField(entry, "value")));
        Map<StarColumn, String> renamed = new LinkedHashMap<>();
        node.required("rename_list")
                .forEach(entry -> renamed.put(readStarColumn(entry.required("key")), readIdentifier(entry, "value")));
        return new Star(
                readIdentifier(node, "relation_name"),
                readFlag(node, "columns"),
                readOptional(node, "expr", this::read),
                List.copyOf(excluded),
                replaced,
                renamed);
    }

    private static StarColumn readStarColumn(JsonNode node) {
        return new StarColumn(readIdentifier(node, "table"), readIdentifier(node, "column"));
    }

    /** The SQL of a type, or of a constant among a type's arguments. */
    private String readType(JsonNode node) {
        if (!readText(node, "class").equals("TYPE")) {
            if (!(read(node) instanceof Literal literal)) {
                throw tree.reject(node, "The arguments of a type must be constants.");
            }
            return literal.toSql();
        }
        tree.requireOnlyFields(node, "type_name", "schema", "catalog", "qualified_name", "children");
        String name = readText(node, "type_name").toUpperCase(Locale.ROOT);
        boolean hasFields = name.equals("STRUCT") || name.equals("UNION");
        List<String> arguments = readList(
                node,
                "children",
                child -> (hasFields ? Sql.quoteIdentifier(readText(child, "alias")) + " " : "") + readType(child));
        if ((name.equals("LIST") || name.equals("ARRAY")) && !arguments.isEmpty()) {
            return arguments.get(0) + "[" + (arguments.size() > 1 ? arguments.get(1) : "") + "]";
        }
        boolean isKeyword = !name.equals("NULL") && name.matches("\\w+( WITH TIME ZONE)?");
        return (isKeyword ? name : Sql.quoteIdentifier(name))
                + (arguments.isEmpty() ? "" : "(" + String.join(", ", arguments) + ")");
    }

    private <T> T lookUp(Map<String, T> values, JsonNode node, String field) {
        String key = readText(node, field);
        return Optional.ofNullable(values.get(key)).orElseThrow(() -> rejectKind(node, key));
    }

    private RuntimeException rejectKind(JsonNode node, String kind) {
        return tree.reject(node, "This kind of expression (" + kind + ") is not allowed.");
    }
}
