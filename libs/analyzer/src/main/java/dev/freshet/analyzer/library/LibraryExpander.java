package dev.freshet.analyzer.library;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.analyzer.emf.EmfRewriter;
import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.ParseNodeEditor;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.SqlLibrary;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Rewrites SQL that uses views and macros into SQL that does not. It only parses and prints. Thread-safe. */
public final class LibraryExpander {
    private static final long MAX_CACHED_CHARACTERS = 1 << 20;

    /**
     * SQL without views and macros.
     *
     * @param views the views that the original used, directly or not
     * @param macros likewise
     */
    public record Expanded(String sql, Set<String> views, Set<String> macros) {}

    private final SqlEngine engine;
    private final SqlParser parser;
    private final EmfRewriter emfRewriter;
    private final Cache<String, ParseNode> trees = Caffeine.newBuilder()
            .maximumWeight(MAX_CACHED_CHARACTERS)
            .<String, ParseNode>weigher((sql, tree) -> sql.length() + 100)
            .executor(Runnable::run)
            .build();

    public LibraryExpander(SqlEngine engine, SqlParser parser, EmfRewriter emfRewriter) {
        this.engine = engine;
        this.parser = parser;
        this.emfRewriter = emfRewriter;
    }

    /**
     * The names of the views and of the files of macros that {@code text} may use, directly or not. Any word of the text that
     * is the name of a view or macro counts.
     */
    public static Set<String> findPossibleDependencies(String text, SqlLibrary library) {
        Set<String> dependencies = new TreeSet<>();
        Set<String> visited = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(library.equals(SqlLibrary.EMPTY) ? List.of() : List.of(text));
        while (!pending.isEmpty()) {
            for (String word : SqlIdentifiers.foldCase(pending.pop()).split("[^\\w-]+", -1)) {
                for (String name : Stream.concat(Stream.of(word), Stream.of(word.split("-", -1)))
                        .filter(visited::add)
                        .toList()) {
                    Optional.ofNullable(library.views().get(name)).ifPresent(view -> {
                        dependencies.add(name);
                        pending.push(view.sql());
                    });
                    Optional.ofNullable(library.macros().get(name)).ifPresent(macro -> {
                        dependencies.add(macro.file());
                        pending.push(macro.body());
                        macro.parameters()
                                .forEach(parameter -> parameter.defaultValue().ifPresent(pending::push));
                    });
                }
            }
        }
        return dependencies;
    }

    /** The expansion of a query; empty if it uses no view and no macro. */
    public Optional<Expanded> expandQuery(ParseNode query, SqlLibrary library) {
        if (library.views().isEmpty() && library.macros().isEmpty()) {
            return Optional.empty();
        }
        TreeExpansion expansion = new TreeExpansion(this, library);
        ParseNode expanded = expansion.expandQuery(query);
        return expansion.isUnchanged()
                ? Optional.empty()
                : Optional.of(new Expanded(print(expanded), expansion.getViews(), expansion.getMacros()));
    }

    /** The expansion of an expression; empty if it uses no macro. */
    public Optional<Expanded> expandExpression(ParseNode expression, SqlLibrary library) {
        TreeExpansion expansion = new TreeExpansion(this, library);
        ParseNode expanded = expansion.expandExpression(expression);
        return expansion.isUnchanged()
                ? Optional.empty()
                : Optional.of(new Expanded(printExpression(expanded), expansion.getViews(), expansion.getMacros()));
    }

    /** Parses the body of a view or table macro, or a template. */
    ParseNode parseQuery(String sql) {
        return trees.get(sql, text -> parser.parse(emfRewriter.rewrite(new SqlText(text), (original, tree) -> {})));
    }

    ParseNode parseExpression(String sql) {
        return parseQuery("SELECT (" + sql + "\n)").getList("select_list").get(0);
    }

    String printExpression(ParseNode expression) {
        return print(ParseNodeEditor.withField(
                        parseQuery("SELECT 1"),
                        "select_list",
                        List.of(ParseNodeEditor.withField(expression, "alias", ""))))
                .substring("SELECT ".length());
    }

    private String print(ParseNode query) {
        try (SqlSession session = engine.openSession()) {
            return ParseNodeEditor.toSql(session, query);
        }
    }
}
