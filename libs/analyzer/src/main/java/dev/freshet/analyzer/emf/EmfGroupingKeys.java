package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.ParseNodeEditor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The grouping columns of a query, with positions and aliases resolved as in plain SQL. */
final class EmfGroupingKeys {
    /**
     * One grouping column.
     *
     * @param alias the name that the select list gives it, or nothing
     */
    record Key(ParseNode expression, String alias) {
        /** Whether the column {@code column} of a variable refers to this key. */
        boolean isReferencedAs(String column) {
            return alias.equals(column) && !referencesColumn(expression, column);
        }
    }

    private final List<Key> keys = new ArrayList<>();

    /** If {@code written} is empty, as for GROUP BY ALL, the keys are the items without an aggregate or window. */
    EmfGroupingKeys(EmfSyntax syntax, List<ParseNode> items, List<ParseNode> written) {
        List<ParseNode> nonAggregateItems = items.stream()
                .filter(item -> !syntax.containsAggregate(item)
                        && item.streamExpressions().noneMatch(part -> part.isKind("WINDOW")))
                .toList();
        for (ParseNode each : written.isEmpty() ? nonAggregateItems : written) {
            ParseNode expression = written.isEmpty() ? each : resolveKey(each, items, nonAggregateItems, syntax);
            String alias = nonAggregateItems.stream()
                    .filter(item -> isSameExpression(item, expression))
                    .map(item -> item.getIdentifier("alias"))
                    .findFirst()
                    .orElse("");
            if (indexOf(expression).isEmpty()) {
                keys.add(new Key(expression, alias));
            }
        }
    }

    List<Key> getKeys() {
        return keys;
    }

    /** The position of the key that the expression is. */
    OptionalInt indexOf(ParseNode expression) {
        return IntStream.range(0, keys.size())
                .filter(i -> isSameExpression(keys.get(i).expression(), expression))
                .findFirst();
    }

    private static ParseNode resolveKey(
            ParseNode key, List<ParseNode> items, List<ParseNode> nonAggregateItems, EmfSyntax syntax) {
        if (key.isKind("CONSTANT") && key.getField("literal").getText("kind").equals("INTEGER")) {
            return IntStream.range(0, items.size())
                    .filter(i -> key.getField("literal").getText("text").equals(Integer.toString(i + 1)))
                    .mapToObj(items::get)
                    .findFirst()
                    .orElseThrow(
                            () -> syntax.createError(key, "GROUP BY names a position that the select list lacks."));
        }
        String name = key.getUnqualifiedName();
        return nonAggregateItems.stream()
                .filter(item -> !name.isEmpty() && new Key(item, item.getIdentifier("alias")).isReferencedAs(name))
                .findFirst()
                .orElse(key);
    }

    private static boolean referencesColumn(ParseNode expression, String column) {
        return expression
                .streamExpressions()
                .anyMatch(part -> part.getIdentifiers("column_names").contains(column));
    }

    /** A column is the same in any letter case, and with or without its table's name. */
    static boolean isSameExpression(ParseNode first, ParseNode second) {
        List<String> path = first.getIdentifiers("column_names");
        List<String> secondPath = second.getIdentifiers("column_names");
        if (path.isEmpty() || secondPath.isEmpty()) {
            return foldColumnNames(first)
                    .toCanonicalForm()
                    .equals(foldColumnNames(second).toCanonicalForm());
        }
        int shared = Math.min(path.size(), secondPath.size());
        return path.subList(path.size() - shared, path.size())
                .equals(secondPath.subList(secondPath.size() - shared, secondPath.size()));
    }

    private static ParseNode foldColumnNames(ParseNode expression) {
        return EmfSyntax.replaceOutermost(
                expression,
                part -> part.isKind("COLUMN_REF")
                        ? Optional.of(ParseNodeEditor.createColumnReference(part.getIdentifiers("column_names")))
                        : Optional.empty());
    }
}
