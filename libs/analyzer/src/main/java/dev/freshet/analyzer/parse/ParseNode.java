package dev.freshet.analyzer.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.syntax.SyntaxTree;
import dev.freshet.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A node of the engine's untyped parse tree. Only text-to-text rewrites use it, because the engine can print it back
 * as SQL; analyses read the {@link SyntaxTree}. A missing field reads as absent, empty or false. Immutable.
 */
public final class ParseNode {
    private static final Set<String> NON_SEMANTIC_FIELDS = Set.of("alias", "query_location", "query_location_length");

    private final JsonNode json;

    ParseNode(JsonNode json) {
        this.json = json;
    }

    JsonNode getJson() {
        return json;
    }

    /**
     * Converts this query to the typed syntax tree.
     *
     * @param prefix the text that was put before {@code sql} to parse it
     */
    public SyntaxTree toSyntaxTree(SqlText sql, String prefix) {
        return new SyntaxTree(
                json,
                (message, offset) -> sql.createError(
                        ErrorCode.SQL_NOT_ALLOWED,
                        message,
                        offset.stream().map(bytes -> bytes - prefix.length()).findFirst()));
    }

    /** The class of an expression, or the type of a query, table or modifier. */
    public String getKind() {
        return isExpression() ? getText("class") : getType();
    }

    public boolean isKind(String kind) {
        return getKind().equals(kind);
    }

    public String getType() {
        return getText("type");
    }

    public boolean isExpression() {
        return hasField("class");
    }

    public boolean hasField(String field) {
        return json.hasNonNull(field);
    }

    public ParseNode getField(String field) {
        return new ParseNode(json.path(field));
    }

    public Optional<ParseNode> findField(String field) {
        return hasField(field) ? Optional.of(getField(field)) : Optional.empty();
    }

    public String getText() {
        return json.asText("");
    }

    public String getText(String field) {
        return json.path(field).asText("");
    }

    /** A field that holds a name, folded. */
    public String getIdentifier(String field) {
        return SqlIdentifiers.foldCase(getText(field));
    }

    /** A field that holds a list of names, folded. */
    public List<String> getIdentifiers(String field) {
        return getList(field).stream()
                .map(name -> SqlIdentifiers.foldCase(name.getText()))
                .toList();
    }

    public boolean getFlag(String field) {
        return json.path(field).asBoolean();
    }

    public List<ParseNode> getList(String field) {
        return getField(field).getChildren();
    }

    /** The elements of a list, or the values of the fields of anything else. */
    public List<ParseNode> getChildren() {
        List<ParseNode> children = new ArrayList<>(json.size());
        json.forEach(child -> children.add(new ParseNode(child)));
        return children;
    }

    /** The name of the function that this calls; empty if it is no call. */
    public String getFunctionName() {
        return getIdentifier("function_name");
    }

    /** The identifier of an unqualified column reference; otherwise the empty string. */
    public String getUnqualifiedName() {
        List<String> names = getIdentifiers("column_names");
        return names.size() == 1 ? names.get(0) : "";
    }

    /** This without some of its fields. */
    public ParseNode withoutFields(String... fields) {
        ObjectNode copy = JsonNodeFactory.instance.objectNode().setAll((ObjectNode) json);
        return new ParseNode(copy.remove(List.of(fields)));
    }

    /** The nearest expressions and queries below this. */
    public Stream<ParseNode> streamOperands() {
        List<ParseNode> found = new ArrayList<>();
        collectOperands(json, found);
        return found.stream();
    }

    /** This and all expressions in it, without those of its subqueries. */
    public Stream<ParseNode> streamExpressions() {
        List<ParseNode> found = new ArrayList<>();
        collectExpressions(found);
        return found.stream();
    }

    private void collectExpressions(List<ParseNode> found) {
        found.add(this);
        streamOperands().filter(ParseNode::isExpression).forEach(operand -> operand.collectExpressions(found));
    }

    private static void collectOperands(JsonNode parent, List<ParseNode> found) {
        for (JsonNode child : parent) {
            if (child.hasNonNull("class") || child.hasNonNull("cte_map")) {
                found.add(new ParseNode(child));
            } else if (child.isContainerNode()) {
                collectOperands(child, found);
            }
        }
    }

    /** Its position in the text, in bytes of UTF-8; empty if the parser generated it. */
    public OptionalInt findOffset() {
        JsonNode location = json.path("query_location");
        return location.isInt() ? OptionalInt.of(location.asInt()) : OptionalInt.empty();
    }

    /** A value that is equal for two nodes that differ only in aliases and positions. */
    public Object toCanonicalForm() {
        if (json.isObject()) {
            return json.propertyStream()
                    .filter(field -> !isExpression() || !NON_SEMANTIC_FIELDS.contains(field.getKey()))
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, field -> new ParseNode(field.getValue()).toCanonicalForm()));
        }
        return json.isArray()
                ? getChildren().stream().map(ParseNode::toCanonicalForm).toList()
                : getText();
    }
}
