package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.parse.ParseNodeEditor;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.engine.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Expands one SELECT with grouping variables. It assigns each aggregate to the first stage of the {@link
 * EmfStageBuilder} that can compute it, and makes the query select from the last stage, with its HAVING as a WHERE.
 */
final class EmfSelectExpander {
    private static final int MAX_VARIABLE_COUNT = 16;

    private final EmfSyntax syntax;
    private final ParseNode select;
    private final List<GroupingVariable> variables;
    private final List<ParseNode> conditions;
    private final EmfGroupingKeys grouping;
    private final EmfStageBuilder stages;

    /** Takes a query in which {@code marker} is the position of the constant that ends its grouping columns. */
    EmfSelectExpander(EmfSyntax syntax, ParseNode select, int marker, List<GroupingVariable> variables) {
        List<ParseNode> written = select.getList("group_expressions");
        this.syntax = syntax;
        this.select = select;
        this.variables = variables;
        this.conditions = written.subList(marker + 1, written.size());
        validate(written.get(marker));
        this.grouping = new EmfGroupingKeys(syntax, select.getList("select_list"), written.subList(0, marker));
        this.stages = new EmfStageBuilder(syntax, select, grouping);
    }

    ParseNode buildQuery() {
        List<String> joins = IntStream.range(0, variables.size())
                .mapToObj(i -> syntax.toSql(rewriteForStage(conditions.get(i), i + 1)))
                .toList();
        ParseNode outer = select.withoutFields(
                "from_table", "where_clause", "having", "group_expressions", "group_sets", "cte_map");
        outer = ParseNodeEditor.withField(
                outer,
                "select_list",
                outer.getList("select_list").stream()
                        .map(this::withDefaultAlias)
                        .toList());
        if (select.hasField("having")) {
            outer = ParseNodeEditor.withField(outer, "where_clause", select.getField("having"));
        }
        outer = ParseNodeEditor.mapChildren(
                outer, clause -> EmfSyntax.replaceOutermost(clause, this::rewriteForResult));
        ParseNode last = syntax.parseQuery("FROM (" + stages.buildSql(variables, joins) + ") AS "
                + Sql.quoteIdentifier(EmfStageBuilder.GROUP_ALIAS));
        return ParseNodeEditor.withField(
                ParseNodeEditor.withField(outer, "from_table", last.getField("from_table")),
                "cte_map",
                select.getField("cte_map"));
    }

    private void validate(ParseNode marker) {
        if (variables.size() > MAX_VARIABLE_COUNT) {
            throw syntax.createError(
                    marker, "A GROUP BY may have at most " + MAX_VARIABLE_COUNT + " grouping variables.");
        }
        if (variables.stream()
                        .map(variable -> SqlIdentifiers.foldCase(variable.name()))
                        .distinct()
                        .count()
                < variables.size()) {
            throw syntax.createError(marker, "A grouping variable is declared twice.");
        }
        if (conditions.size() != variables.size()) {
            throw syntax.createError(
                    marker,
                    "SUCH THAT needs one condition for each grouping variable, with commas between: it has "
                            + conditions.size() + " for " + variables.size() + ".");
        }
        if (select.getList("group_sets").size() != 1 || select.hasField("sample")) {
            throw syntax.createError(
                    marker, "Grouping variables do not go with ROLLUP, CUBE, GROUPING SETS or a sample.");
        }
        select.getList("select_list").stream()
                .filter(item -> item.isKind("STAR"))
                .findFirst()
                .ifPresent(star -> {
                    throw syntax.createError(star, "With grouping variables, SELECT must list its columns.");
                });
    }

    /** An item without an alias keeps the name that its text gives it. */
    private ParseNode withDefaultAlias(ParseNode item) {
        return item.isKind("COLUMN_REF") || !item.getText("alias").isEmpty()
                ? item
                : ParseNodeEditor.withField(item, "alias", syntax.toSql(item));
    }

    private Optional<ParseNode> rewriteForResult(ParseNode part) {
        if (findOwningStage(part) > 0) {
            throw syntax.createError(
                    part,
                    syntax.toSql(part) + " has a value for each row of the variable, so outside SUCH"
                            + " THAT it must be inside an aggregate, such as min(" + syntax.toSql(part) + ").");
        }
        return findStageColumn(part).map(value -> ParseNodeEditor.createColumnReference(List.of(value.name())));
    }

    /** An expression over one row of the stage's variable and the columns of the earlier stages. */
    private ParseNode rewriteForStage(ParseNode expression, int stage) {
        String variable = variables.get(stage - 1).name();
        return EmfSyntax.replaceOutermost(expression, part -> {
            int owner = findOwningStage(part);
            if (owner > 0 && owner != stage) {
                throw syntax.createError(
                        part,
                        "The rows of " + variable + " cannot be compared with " + syntax.toSql(part)
                                + ", only with aggregates of earlier variables.");
            }
            if (owner > 0) {
                return Optional.of(
                        part.isKind("STAR")
                                ? ParseNodeEditor.createColumnReference(List.of(variable, EmfStageBuilder.ROW_MARKER))
                                : part);
            }
            if (syntax.isAggregate(part) && findLastStage(part) >= stage) {
                throw syntax.createError(
                        part,
                        variable + " cannot depend on " + syntax.toSql(part)
                                + ", only on aggregates of the group and of earlier variables.");
            }
            return part.isKind("LAMBDA")
                    ? Optional.of(part)
                    : findStageColumn(part)
                            .map(value -> ParseNodeEditor.createColumnReference(
                                    List.of(EmfStageBuilder.GROUP_ALIAS, value.name())))
                            .or(() -> findAliasedItem(part, variable).map(item -> rewriteForStage(item, stage)));
        });
    }

    /** The item of the select list that a name stands for, where the name is no grouping column. */
    private Optional<ParseNode> findAliasedItem(ParseNode part, String variable) {
        if (!part.isKind("COLUMN_REF") || FunctionCatalog.CLOCK_KEYWORDS.contains(part.getUnqualifiedName())) {
            return Optional.empty();
        }
        return Optional.of(select.getList("select_list").stream()
                .filter(item ->
                        item.getIdentifier("alias").equals(String.join(".", part.getIdentifiers("column_names"))))
                .filter(item ->
                        syntax.isAggregate(item) || grouping.indexOf(item).isPresent())
                .findFirst()
                .orElseThrow(() -> syntax.createError(
                        part,
                        syntax.toSql(part) + " is not a grouping column. For a row's" + " value write " + variable + "."
                                + syntax.toSql(part) + ".")));
    }

    private Optional<EmfStageBuilder.StageColumn> findStageColumn(ParseNode part) {
        if (syntax.isAggregate(part)) {
            return Optional.of(registerAggregate(part));
        }
        return part.isKind("CONSTANT")
                ? Optional.empty()
                : grouping.indexOf(part).stream().mapToObj(stages::getKeyColumn).findFirst();
    }

    private EmfStageBuilder.StageColumn registerAggregate(ParseNode call) {
        Optional<EmfStageBuilder.StageColumn> existing = stages.findColumn(call);
        if (existing.isPresent()) {
            return existing.get();
        }
        int stage = findLastStage(call);
        String name = syntax.toSql(call);
        if (stage == 0) {
            return stages.addColumn(call, 0, name, name);
        }
        GroupingVariable variable = variables.get(stage - 1);
        ParseNode condition = conditions.get(stage - 1);
        ParseNode joined = ParseNodeEditor.mapChildren(call, part -> rewriteForStage(part, stage));
        ParseNode predicate = rewriteForStage(condition, stage);
        if (variable.isWithinGroup() && stages.isComputableFromRow(joined) && stages.isComputableFromRow(predicate)) {
            return stages.addColumn(
                    call, 0, name, syntax.toSql(stages.rewriteForRow(addFilter(joined, predicate), variable)));
        }
        return stages.addColumn(
                call,
                stage,
                name,
                syntax.toSql(addFilter(
                        joined,
                        ParseNodeEditor.createColumnReference(List.of(variable.name(), EmfStageBuilder.ROW_MARKER)))));
    }

    private ParseNode addFilter(ParseNode call, ParseNode predicate) {
        return ParseNodeEditor.withField(
                call,
                "filter",
                call.findField("filter")
                        .map(own -> ParseNodeEditor.withField(
                                syntax.parseExpression("true AND true"), "children", List.of(predicate, own)))
                        .orElse(predicate));
    }

    /** The stage of the variable whose column this is; 0 for anything else. */
    private int findOwningStage(ParseNode part) {
        return IntStream.range(0, variables.size())
                        .filter(i -> variables.get(i).ownsColumn(part))
                        .findFirst()
                        .orElse(-1)
                + 1;
    }

    /** The stage of the last variable whose rows an aggregate reads, outside the aggregates in it. */
    private int findLastStage(ParseNode call) {
        return call.streamOperands()
                .filter(part -> part.isExpression() && !syntax.isAggregate(part))
                .mapToInt(part -> Math.max(findOwningStage(part), findLastStage(part)))
                .max()
                .orElse(0);
    }
}
