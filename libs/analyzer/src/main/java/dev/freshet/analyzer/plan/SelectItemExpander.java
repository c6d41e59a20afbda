package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Star;
import dev.freshet.analyzer.syntax.Expression.StarColumn;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.engine.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Expands the stars of a select list. */
record SelectItemExpander(FunctionCatalog functions, NameScope scope) {
    static final String UNKNOWN_COLUMNS = "COLUMNS, unnest or a star whose columns are not known";

    /**
     * One output column.
     *
     * @param field its name; its value is resolved if it came from a star, and is an expression of the syntax tree otherwise
     * @param definesAlias whether other expressions of the query can refer to it by its name
     */
    record Item(ScopeField field, boolean isResolved, boolean definesAlias) {}

    List<Item> expand(List<QueryNode.SelectItem> written) {
        List<Item> items = new ArrayList<>();
        for (QueryNode.SelectItem item : written) {
            Expression expression = item.expression();
            if (expression instanceof Star star
                    && !star.isColumns()
                    && star.selector().isEmpty()
                    && item.alias().isEmpty()) {
                items.addAll(expandStar(star));
            } else if (mayExpand(expression)) {
                items.add(createWildcard(expression));
            } else {
                items.add(new Item(
                        new ScopeField(item.getName(), expression),
                        false,
                        !item.alias().isEmpty()));
            }
        }
        return items;
    }

    /** Whether the expression may yield several columns. Unnesting a struct yields one for each field. */
    private boolean mayExpand(Expression expression) {
        if (expression.findAll(Star.class).findAny().isPresent()) {
            return true;
        }
        if (!(expression instanceof Call call) || !Set.of("unnest", "unlist").contains(call.function())) {
            return false;
        }
        return call.arguments().size() != 1
                || !call.isPositional()
                || !isList(call.getArgumentValues().get(0));
    }

    private boolean isList(Expression expression) {
        if (expression instanceof Name name) {
            return scope.resolve(name, value -> value instanceof PlanColumn).orElse(name) instanceof PlanColumn column
                    && (column.type().kind() == SqlType.Kind.LIST
                            || column.type().kind() == SqlType.Kind.ARRAY);
        }
        return functions.returnsList(expression)
                || (expression instanceof Cast cast && cast.type().endsWith("]"));
    }

    private List<Item> expandStar(Star star) {
        PlannedRelation from = scope.from();
        List<ScopeField> fields = star.table().isEmpty() ? from.fields() : from.getFieldsOf(star.table());
        boolean hasMergedColumns = !from.fields().equals(from.qualifiedFields());
        boolean hasQualifiedNames = Stream.concat(star.excluded().stream(), star.renamed().keySet().stream())
                .anyMatch(column -> !column.table().isEmpty());
        if (fields.isEmpty() || (hasQualifiedNames && hasMergedColumns)) {
            return List.of(createWildcard(star));
        }
        List<Item> items = new ArrayList<>();
        Set<String> replacedNames = new HashSet<>();
        for (ScopeField field : fields) {
            if (star.excluded().stream().anyMatch(column -> matches(column, field))) {
                continue;
            }
            Expression replacement = star.replaced().get(field.name());
            Optional<String> newName = star.renamed().entrySet().stream()
                    .filter(entry -> matches(entry.getKey(), field))
                    .map(Map.Entry::getValue)
                    .findFirst();
            String name = newName.orElse(field.name());
            if (field.isWildcard()) {
                // A replacement may apply to one of the unknown columns, so its windows and subqueries must be planned.
                items.add(
                        star.replaced().isEmpty()
                                ? new Item(ScopeField.ofWildcard(field.getColumn()), true, false)
                                : createWildcard(star));
            } else if (replacement == null) {
                items.add(new Item(new ScopeField(name, field.value()), true, newName.isPresent()));
            } else if (!replacedNames.add(field.name()) || mayExpand(replacement)) {
                items.add(createWildcard(replacement));
            } else {
                items.add(new Item(new ScopeField(name, replacement), false, true));
            }
        }
        return items;
    }

    private static Item createWildcard(Expression expression) {
        return new Item(
                new ScopeField("", "", new UnknownValue(UNKNOWN_COLUMNS, List.of(expression)), true), false, false);
    }

    private static boolean matches(StarColumn column, ScopeField field) {
        return column.name().equals(field.name())
                && (column.table().isEmpty() || column.table().equals(field.table()));
    }
}
