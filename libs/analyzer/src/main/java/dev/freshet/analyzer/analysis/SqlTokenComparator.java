package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;

/** Compares SQL texts without regard to their formatting. */
public final class SqlTokenComparator {
    /** Other words keep their case, because a name can end up in a value, as in a JSON object. */
    private static final Set<String> KEYWORDS = Set.of("""
            all and as asc between by case cast desc distinct else end filter from full group having in inner interval
            is join left like limit not null on or order outer over partition qualify right select then union using when
            where with""".split("\\s+"));

    private SqlTokenComparator() {}

    /** Whether the texts differ at most in spacing, comments and the case of keywords. */
    public static boolean haveSameTokens(String first, String second) {
        return first.equals(second) || listTokens(first).equals(listTokens(second));
    }

    private static List<String> listTokens(String sql) {
        return new SqlText(sql)
                .streamCodeTokens()
                .map(MatchResult::group)
                .map(token ->
                        KEYWORDS.contains(SqlIdentifiers.foldCase(token)) ? SqlIdentifiers.foldCase(token) : token)
                .toList();
    }
}
