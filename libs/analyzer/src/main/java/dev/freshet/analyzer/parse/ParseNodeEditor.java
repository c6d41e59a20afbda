package dev.freshet.analyzer.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import java.util.List;
import java.util.function.UnaryOperator;

/** Creates modified copies of parse trees, and prints them as SQL with the engine. */
public final class ParseNodeEditor {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private ParseNodeEditor() {}

    public static ParseNode withField(ParseNode node, String field, ParseNode value) {
        return withField(node, field, value.getJson());
    }

    public static ParseNode withField(ParseNode node, String field, List<ParseNode> values) {
        return withField(
                node,
                field,
                JSON.arrayNode().addAll(values.stream().map(ParseNode::getJson).toList()));
    }

    public static ParseNode withField(ParseNode node, String field, String value) {
        return withField(node, field, JSON.textNode(value));
    }

    /** The node with each of its elements or fields changed. */
    public static ParseNode mapChildren(ParseNode node, UnaryOperator<ParseNode> mapper) {
        if (node.getJson().isArray()) {
            ArrayNode copy = JSON.arrayNode();
            node.getChildren().forEach(child -> copy.add(mapper.apply(child).getJson()));
            return new ParseNode(copy);
        }
        if (node.getJson().isObject()) {
            ObjectNode copy = JSON.objectNode();
            node.getJson()
                    .forEachEntry((field, child) ->
                            copy.set(field, mapper.apply(new ParseNode(child)).getJson()));
            return new ParseNode(copy);
        }
        return node;
    }

    /** A reference to a column. */
    public static ParseNode createColumnReference(List<String> path) {
        ObjectNode column = JSON.objectNode().put("class", "COLUMN_REF").put("type", "COLUMN_REF");
        path.forEach(column.put("alias", "").putArray("column_names")::add);
        return new ParseNode(column);
    }

    /** The SQL of a query. */
    public static String toSql(SqlSession session, ParseNode query) {
        ObjectNode document = JSON.objectNode().put("error", false);
        document.putArray("statements").addObject().set("node", query.getJson());
        return session.queryOne(
                "SELECT json_deserialize_sql(" + Sql.quoteString(document.toString()) + "::JSON)",
                row -> row.getString(1));
    }

    private static ParseNode withField(ParseNode node, String field, JsonNode value) {
        ObjectNode copy = JSON.objectNode().setAll((ObjectNode) node.getJson());
        return new ParseNode(copy.set(field, value));
    }
}
