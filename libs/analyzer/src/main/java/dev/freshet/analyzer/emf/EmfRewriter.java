package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.ParseNodeEditor;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Rewrites EMF-SQL, whose GROUP BY declares grouping variables, into standard SQL. It only parses and prints, so the
 * result must be validated like any other text. Thread-safe.
 */
public final class EmfRewriter {
    private static final Pattern SUCH_KEYWORD = Pattern.compile("\\bsuch\\b", Pattern.CASE_INSENSITIVE);

    private final SqlEngine engine;
    private final SqlParser parser;
    private final FunctionCatalog functions;

    public EmfRewriter(SqlEngine engine, SqlParser parser, FunctionCatalog functions) {
        this.engine = engine;
        this.parser = parser;
        this.functions = functions;
    }

    /**
     * The equivalent standard SQL; {@code original} itself if it has no grouping variable.
     *
     * @param validator receives the tree as the user wrote it, so that its errors have the original positions
     */
    public SqlText rewrite(SqlText original, BiConsumer<SqlText, ParseNode> validator) {
        if (original.text().length() > SqlParser.MAX_LENGTH
                || !SUCH_KEYWORD.matcher(original.text()).find()) {
            return original;
        }
        EmfPlaceholderQuery placeholderQuery = EmfPlaceholderQuery.of(original);
        if (placeholderQuery.declarations().isEmpty()) {
            return original;
        }
        ParseNode tree = parser.parse(placeholderQuery.sql());
        validator.accept(placeholderQuery.sql(), tree);
        try (SqlSession session = engine.openSession()) {
            EmfSyntax syntax = new EmfSyntax(session, parser, functions, placeholderQuery.sql());
            Map<Integer, List<GroupingVariable>> pending = new HashMap<>(placeholderQuery.declarations());
            ParseNode plain = expand(tree, pending, syntax);
            if (!pending.isEmpty()) {
                throw placeholderQuery
                        .sql()
                        .createError(
                                ErrorCode.INVALID_SQL,
                                "Grouping variables must come right after the columns of a GROUP BY.",
                                OptionalInt.of(Collections.min(pending.keySet())));
            }
            return new SqlText(ParseNodeEditor.toSql(session, plain), true);
        }
    }

    private static ParseNode expand(ParseNode node, Map<Integer, List<GroupingVariable>> pending, EmfSyntax syntax) {
        ParseNode inner = ParseNodeEditor.mapChildren(node, child -> expand(child, pending, syntax));
        List<ParseNode> grouping = inner.getList("group_expressions");
        for (int i = 0; i < grouping.size(); i++) {
            List<GroupingVariable> variables = grouping.get(i).isKind("CONSTANT")
                    ? pending.remove(grouping.get(i).findOffset().orElse(-1))
                    : null;
            if (variables != null) {
                return new EmfSelectExpander(syntax, inner, i, variables).buildQuery();
            }
        }
        return inner;
    }
}
