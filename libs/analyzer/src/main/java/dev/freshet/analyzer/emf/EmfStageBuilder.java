package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.ParseNodeEditor;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.engine.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The joins that compute the groups of a query with grouping variables. Stage 0 is the plain GROUP BY. Stage i joins the
 * stage before it to the rows on the condition of variable i, groups again, and adds that variable's aggregates.
 */
final class EmfStageBuilder {
    /** The alias of the previous stage. */
    static final String GROUP_ALIAS = "the group";

    /** True in a variable's rows, and NULL in the one row that the join gives to a group that has none. */
    static final String ROW_MARKER = "is a row";

    /** A column, which exists in {@code stage} and all later stages. */
    record StageColumn(ParseNode written, int stage, String name, String sql) {}

    private final EmfSyntax syntax;
    private final ParseNode select;
    private final EmfGroupingKeys grouping;
    private final List<StageColumn> stageColumns = new ArrayList<>();

    EmfStageBuilder(EmfSyntax syntax, ParseNode select, EmfGroupingKeys grouping) {
        this.syntax = syntax;
        this.select = select;
        this.grouping = grouping;
        for (EmfGroupingKeys.Key key : grouping.getKeys()) {
            List<ParseNode> path = key.expression().getList("column_names");
            String sql = syntax.toSql(key.expression());
            addColumn(
                    key.expression(),
                    0,
                    path.isEmpty() ? sql : path.get(path.size() - 1).getText(),
                    sql);
        }
        if (stageColumns.isEmpty()) {
            addColumn(syntax.parseExpression("count(*)"), 0, "rows of the group", "count(*)");
        }
    }

    StageColumn getKeyColumn(int index) {
        return stageColumns.get(index);
    }

    Optional<StageColumn> findColumn(ParseNode written) {
        return stageColumns.stream()
                .filter(value -> EmfGroupingKeys.isSameExpression(value.written(), written))
                .findFirst();
    }

    StageColumn addColumn(ParseNode written, int stage, String name, String sql) {
        boolean isNameUsed =
                stageColumns.stream().anyMatch(value -> value.name().equalsIgnoreCase(name));
        stageColumns.add(new StageColumn(written, stage, isNameUsed ? name + " #" + stageColumns.size() : name, sql));
        return stageColumns.get(stageColumns.size() - 1);
    }

    /** Whether a stage's expression can be computed from a row of the group, with no join. */
    boolean isComputableFromRow(ParseNode expression) {
        return expression
                .streamExpressions()
                .noneMatch(part -> part.isKind("SUBQUERY")
                        || part.isKind("LAMBDA")
                        || (isGroupColumn(part) && findKeyByColumn(part).isEmpty()));
    }

    /** A stage's expression as stage 0 computes it, if it {@link #isComputableFromRow}. */
    ParseNode rewriteForRow(ParseNode expression, GroupingVariable variable) {
        return EmfSyntax.replaceOutermost(expression, part -> {
            List<String> path = part.getIdentifiers("column_names");
            if (variable.ownsColumn(part)) {
                List<String> column = path.subList(1, path.size());
                return column.contains(ROW_MARKER)
                        ? Optional.of(syntax.parseExpression("true"))
                        : findKeyByAlias(String.join(".", column))
                                .or(() -> Optional.of(ParseNodeEditor.createColumnReference(column)));
            }
            return isGroupColumn(part) ? findKeyByColumn(part) : Optional.empty();
        });
    }

    /** The query of the last stage, given the SQL of each variable's condition. */
    String buildSql(List<GroupingVariable> variables, List<String> joins) {
        String rows = syntax.formatFromAndWhere(select);
        String sql = "SELECT " + Sql.join(listColumnsOfStage(0), EmfStageBuilder::formatSelectItem) + rows
                + formatGroupBy(grouping.getKeys().size());
        List<StageColumn> carried = new ArrayList<>(listColumnsOfStage(0));
        for (int stage = 1; stage <= variables.size(); stage++) {
            List<StageColumn> added = listColumnsOfStage(stage);
            if (!added.isEmpty()) {
                sql = "SELECT "
                        + Sql.join(
                                carried,
                                value -> Sql.quoteIdentifier(GROUP_ALIAS) + "." + Sql.quoteIdentifier(value.name()))
                        + ", "
                        + Sql.join(added, EmfStageBuilder::formatSelectItem) + " FROM (" + sql + ") AS "
                        + Sql.quoteIdentifier(GROUP_ALIAS)
                        + buildJoin(variables.get(stage - 1), rows, joins.get(stage - 1))
                        + formatGroupBy(carried.size());
                carried.addAll(added);
            }
        }
        return sql;
    }

    private String buildJoin(GroupingVariable variable, String rows, String condition) {
        List<String> columns = new ArrayList<>(List.of("true AS " + Sql.quoteIdentifier(ROW_MARKER)));
        EmfSyntax.streamDescendants(select)
                .filter(part -> part.isKind("COLUMN_REF") && variable.ownsColumn(part))
                .map(part -> part.getIdentifiers("column_names").get(1))
                .distinct()
                .forEach(name -> columns.add(findKeyByAlias(name)
                                .map(key -> syntax.toSql(key) + " AS ")
                                .orElse("")
                        + Sql.quoteIdentifier(name)));
        StringBuilder on = new StringBuilder("(" + condition + ")");
        for (int i = 0; variable.isWithinGroup() && i < grouping.getKeys().size(); i++) {
            String key = Sql.quoteIdentifier("key " + i);
            columns.add(stageColumns.get(i).sql() + " AS " + key);
            on.append(" AND " + Sql.quoteIdentifier(variable.name()) + "." + key + " IS NOT DISTINCT FROM "
                    + Sql.quoteIdentifier(GROUP_ALIAS) + "."
                    + Sql.quoteIdentifier(stageColumns.get(i).name()));
        }
        return " LEFT JOIN (SELECT " + String.join(", ", columns) + rows + ") AS "
                + Sql.quoteIdentifier(variable.name()) + " ON " + on;
    }

    /** A variable has the rows' columns, and the grouping columns under their aliases. */
    private Optional<ParseNode> findKeyByAlias(String column) {
        return grouping.getKeys().stream()
                .filter(key -> key.isReferencedAs(column))
                .map(EmfGroupingKeys.Key::expression)
                .findFirst();
    }

    private Optional<ParseNode> findKeyByColumn(ParseNode column) {
        return stageColumns.subList(0, grouping.getKeys().size()).stream()
                .filter(value -> SqlIdentifiers.foldCase(value.name())
                        .equals(column.getIdentifiers("column_names").get(1)))
                .map(StageColumn::written)
                .findFirst();
    }

    private List<StageColumn> listColumnsOfStage(int stage) {
        return stageColumns.stream().filter(value -> value.stage() == stage).toList();
    }

    private static boolean isGroupColumn(ParseNode part) {
        return part.getIdentifiers("column_names").indexOf(GROUP_ALIAS) == 0;
    }

    private static String formatSelectItem(StageColumn value) {
        return value.sql() + " AS " + Sql.quoteIdentifier(value.name());
    }

    private static String formatGroupBy(int columns) {
        return columns == 0
                ? ""
                : IntStream.rangeClosed(1, columns)
                        .mapToObj(Integer::toString)
                        .collect(Collectors.joining(", ", " GROUP BY ", ""));
    }
}
