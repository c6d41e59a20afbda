package dev.freshet.analyzer.parse;

import dev.freshet.engine.SqlSession;
import java.util.Set;

/** The words that a query can use as a name only in double quotes. */
public final class ReservedWords {
    private ReservedWords() {}

    /** In lower case. */
    public static Set<String> load(SqlSession session) {
        return Set.copyOf(session.queryList(
                "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')",
                row -> row.getString(1)));
    }
}
