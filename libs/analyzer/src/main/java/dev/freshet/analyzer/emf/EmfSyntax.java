package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.ParseNodeEditor;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Converts between the parse trees and the SQL of expressions, for one statement. */
record EmfSyntax(
        SqlSession session, SqlParser parser, FunctionCatalog functions, SqlText written, ParseNode selectOne) {
    private static final String SELECT = "SELECT ";

    EmfSyntax(SqlSession session, SqlParser parser, FunctionCatalog functions, SqlText written) {
        this(session, parser, functions, written, parser.parse(new SqlText(SELECT + "1")));
    }

    ParseNode parseQuery(String sql) {
        return parser.parse(new SqlText(sql));
    }

    ParseNode parseExpression(String sql) {
        return parseQuery(SELECT + sql).getList("select_list").get(0);
    }

    /** An expression's SQL, without its alias. */
    String toSql(ParseNode expression) {
        ParseNode select = ParseNodeEditor.withField(
                selectOne, "select_list", List.of(ParseNodeEditor.withField(expression, "alias", "")));
        return ParseNodeEditor.toSql(session, select).substring(SELECT.length());
    }

    /** The FROM and WHERE clauses of a query, with a space before them. */
    String formatFromAndWhere(ParseNode query) {
        ParseNode rows = ParseNodeEditor.withField(selectOne, "from_table", query.getField("from_table"));
        return ParseNodeEditor.toSql(
                        session,
                        query.findField("where_clause")
                                .map(node -> ParseNodeEditor.withField(rows, "where_clause", node))
                                .orElse(rows))
                .substring(SELECT.length() + 1);
    }

    boolean isAggregate(ParseNode expression) {
        return expression.isKind("FUNCTION") && functions.isAggregate(Expression.Call.of(expression.getFunctionName()));
    }

    boolean containsAggregate(ParseNode expression) {
        return expression.streamExpressions().anyMatch(this::isAggregate);
    }

    FreshetException createError(ParseNode node, String message) {
        return written.createError(
                ErrorCode.INVALID_SQL,
                message,
                node.streamExpressions()
                        .flatMapToInt(part -> part.findOffset().stream())
                        .min());
    }

    /**
     * Replaces the outermost expressions that {@code replacer} returns a value for. Does not descend into subqueries.
     */
    static ParseNode replaceOutermost(ParseNode node, Function<ParseNode, Optional<ParseNode>> replacer) {
        if (node.hasField("cte_map")) {
            return node;
        }
        Optional<ParseNode> changed = node.isExpression() ? replacer.apply(node) : Optional.empty();
        return changed.map(part -> ParseNodeEditor.withField(part, "alias", node.getText("alias")))
                .orElseGet(() -> ParseNodeEditor.mapChildren(node, child -> replaceOutermost(child, replacer)));
    }

    /** The node and all its descendants, including those in subqueries. */
    static Stream<ParseNode> streamDescendants(ParseNode node) {
        return Stream.concat(Stream.of(node), node.streamOperands().flatMap(EmfSyntax::streamDescendants));
    }
}
