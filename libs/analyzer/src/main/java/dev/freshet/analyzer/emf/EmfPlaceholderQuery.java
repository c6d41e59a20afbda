package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.SqlText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * EMF-SQL rewritten to parse as standard SQL, with all offsets unchanged. {@code GROUP BY a ; X SUCH THAT c} becomes
 * {@code GROUP BY a , 'sv' , c}: a constant marks where the grouping columns end and the conditions begin.
 *
 * @param declarations the variables of each GROUP BY, by the offset of its marker
 */
record EmfPlaceholderQuery(SqlText sql, Map<Integer, List<GroupingVariable>> declarations) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*|\"[ -~]+\"");

    static EmfPlaceholderQuery of(SqlText written) {
        List<MatchResult> tokens = written.streamCodeTokens().toList();
        List<String> words = tokens.stream().map(MatchResult::group).toList();
        StringBuilder text = new StringBuilder(written.text());
        Map<Integer, List<GroupingVariable>> declarations = new HashMap<>();
        for (int suchIndex = 0; suchIndex < words.size(); suchIndex++) {
            int first = isWordAt(words, suchIndex, "such") && isWordAt(words, suchIndex + 1, "that")
                    ? findFirstSeparator(words, suchIndex)
                    : suchIndex;
            if (first < suchIndex) {
                // Nothing may follow GROUP BY ALL, and an empty list of grouping columns has the same meaning here.
                boolean all = isWordAt(words, first - 1, "all") && isWordAt(words, first - 2, "by");
                for (MatchResult token : tokens.subList(all ? first - 1 : first, suchIndex + 2)) {
                    text.replace(
                            token.start(), token.end(), " ".repeat(token.group().length()));
                }
                MatchResult marker = tokens.get(suchIndex);
                text.setCharAt(tokens.get(first).start(), all ? ' ' : ',');
                text.replace(marker.start(), marker.end(), "'sv'");
                text.setCharAt(tokens.get(suchIndex + 1).start(), ',');
                int offset = text.substring(0, marker.start()).getBytes(StandardCharsets.UTF_8).length;
                declarations.put(offset, parseVariables(words.subList(first, suchIndex)));
            }
        }
        return new EmfPlaceholderQuery(new SqlText(text.toString()), declarations);
    }

    /** Scans backward over names and separators to the first {@code ;} or {@code :} that is not part of a cast. */
    private static int findFirstSeparator(List<String> words, int suchIndex) {
        int first = suchIndex;
        for (int i = suchIndex - 2; i > 0 && NAME.matcher(words.get(i + 1)).matches(); i -= 2) {
            if (isWordAt(words, i, ";") || (isWordAt(words, i, ":") && !isWordAt(words, i - 1, ":"))) {
                first = i;
            } else if (!isWordAt(words, i, ",")) {
                break;
            }
        }
        return first;
    }

    private static List<GroupingVariable> parseVariables(List<String> declaration) {
        List<GroupingVariable> variables = new ArrayList<>();
        boolean withinGroup = false;
        for (int i = 0; i < declaration.size(); i += 2) {
            withinGroup = isWordAt(declaration, i, ",") ? withinGroup : isWordAt(declaration, i, ":");
            variables.add(new GroupingVariable(declaration.get(i + 1).replace("\"", ""), withinGroup));
        }
        return variables;
    }

    private static boolean isWordAt(List<String> words, int index, String word) {
        return index >= 0 && index < words.size() && words.get(index).equalsIgnoreCase(word);
    }
}
