package dev.freshet.analyzer.validation;

import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.SyntaxTree;
import dev.freshet.analyzer.syntax.TableReference;
import dev.freshet.engine.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text of a query, rewritten to be valid as a subquery whose tables a WITH clause binds: without semicolons, and
 * with one quoted identifier for each name like {@code system.files}, because WITH cannot bind a qualified name.
 *
 * @param growthByOffset how many bytes were added at each offset of the original text
 */
record SubqueryText(SqlText original, SqlText rewritten, NavigableMap<Integer, Integer> growthByOffset) {
    private static final Pattern SYSTEM_TABLE =
            Pattern.compile("(\"?)system\\1\\s*\\.\\s*(\"?)(\\w+)\\2", Pattern.CASE_INSENSITIVE);

    static SubqueryText of(SqlText original, ValidationVisitor validation) {
        SyntaxTree tree = validation.getTree();
        StringBuilder text = new StringBuilder(original.withoutSemicolons());
        NavigableMap<Integer, Integer> growthByOffset = new TreeMap<>();
        List<TableReference.Named> tablesFromLast = validation.getTables().stream()
                .filter(table -> table.path().size() > 1)
                .sorted(Comparator.comparingInt(table -> -tree.findOffset(table).orElse(0)))
                .toList();
        for (TableReference.Named table : tablesFromLast) {
            int offset = tree.findOffset(table).orElse(0);
            Matcher name = SYSTEM_TABLE
                    .matcher(original.text())
                    .region(original.toCharIndex(offset), original.text().length());
            if (name.lookingAt()) {
                String alias = table.alias().name().isEmpty() ? " AS " + Sql.quoteIdentifier(name.group(3)) : "";
                String bindable = Sql.quoteIdentifier(ValidationVisitor.SYSTEM_PREFIX + name.group(3)) + alias;
                text.replace(name.start(), name.end(), bindable);
                growthByOffset.put(offset, bindable.length() - name.group().length());
            }
        }
        return new SubqueryText(original, new SqlText(text.toString(), original.isGenerated()), growthByOffset);
    }

    /** Converts an offset in the rewritten text to one in the original text. */
    int toOriginalOffset(int rewrittenOffset) {
        int offset = rewrittenOffset;
        for (Map.Entry<Integer, Integer> change : growthByOffset.entrySet()) {
            if (offset > change.getKey()) {
                offset = Math.max(change.getKey(), offset - change.getValue());
            }
        }
        return offset;
    }
}
