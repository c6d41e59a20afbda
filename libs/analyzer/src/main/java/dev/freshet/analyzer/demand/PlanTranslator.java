package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.PlanSubquery;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.analyzer.syntax.SetOperator;
import dev.freshet.engine.SqlType;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Translates a logical plan to the nodes that propagate facts and demand. Not thread-safe; use one for each query. */
final class PlanTranslator {
    private static final String GROUPING_SETS = "grouping sets, ROLLUP or CUBE without the time in every set";

    /** The facts of a full join hold those of its right input twice, so they grow exponentially with this nesting. */
    private static final int MAX_FULL_JOIN_DEPTH = 5;

    private final RowVariableFactory variables = new RowVariableFactory();
    private final Map<PlanColumn, RowVariable> columns = new HashMap<>();
    private final Map<String, RequiredRowsAnalyzer.InputTable> tables;
    private final ConstantReader constants;
    private final TimeRanges now;
    private int fullJoinDepth;

    /** {@code now} contains the instant that {@code now()} returns. */
    PlanTranslator(Map<String, RequiredRowsAnalyzer.InputTable> tables, ConstantReader constants, TimeRanges now) {
        this.tables = tables;
        this.constants = constants;
        this.now = now;
    }

    /** The variable of a column that a translated node defines. */
    RowVariable getVariable(PlanColumn column) {
        return Objects.requireNonNull(columns.get(column), column::toString);
    }

    DemandNode translate(PlanNode node) {
        if (node instanceof PlanNode.Scan scan) {
            return translateScan(scan);
        } else if (node instanceof PlanNode.Opaque opaque) {
            return translateUnknown(node, opaque.construct());
        } else if (node instanceof PlanNode.Values) {
            return translateUnknown(node, "VALUES");
        } else if (node instanceof PlanNode.TableFunction function) {
            return translateTableFunction(function);
        } else if (node instanceof PlanNode.Join join) {
            return translateJoin(join);
        } else if (node instanceof PlanNode.SetOperation operation) {
            return translateSetOperation(operation);
        }
        int firstId = variables.getNextId();
        return translateUnary(node, translate(node.getInputs().get(0)), firstId);
    }

    /** {@code firstId} is the id of the first variable of {@code input}. */
    private DemandNode translateUnary(PlanNode node, DemandNode input, int firstId) {
        ExpressionTranslator expressions = createExpressionTranslator();
        if (node instanceof PlanNode.Filter filter) {
            expressions.addFact(new PredicateTranslator(expressions).translate(filter.condition()));
            return evaluate(node, input, expressions);
        } else if (node instanceof PlanNode.Project project) {
            project.assignments().stream()
                    .filter(assignment -> !assignment.column().equals(assignment.expression()))
                    .forEach(assignment -> {
                        // A copy, because an outer join may set the column to NULL and leave the value that it came
                        // from.
                        RowVariable value = expressions.translate(assignment.expression());
                        RowVariable copy = variables.createTyped(value.type());
                        columns.put(assignment.column(), copy);
                        expressions.addFact(RowFact.equal(copy, value));
                    });
            return evaluate(node, input, expressions);
        } else if (node instanceof PlanNode.Aggregate aggregate) {
            return translateAggregate(aggregate, input, firstId, expressions);
        } else if (node instanceof PlanNode.Window window) {
            List<WindowDependency> windows = window.calls().stream()
                    .map(call -> WindowDependency.of((WindowCall) call.expression(), firstId, expressions))
                    .toList();
            window.calls().forEach(call -> columns.put(call.column(), expressions.translate(call.expression())));
            return new DemandNode.RowDependencies(evaluate(node, input, expressions), windows, List.of());
        } else if (node instanceof PlanNode.Unnest unnest) {
            unnest.calls().forEach(call -> columns.put(call.column(), expressions.translate(call.expression())));
            return evaluate(node, input, expressions);
        } else if (node instanceof PlanNode.Distinct distinct && !distinct.isOnAllColumns()) {
            Set<RowVariable> keys =
                    distinct.keys().stream().map(expressions::translate).collect(Collectors.toSet());
            DemandNode rows = evaluate(node, input, expressions);
            return new DemandNode.Grouping(rows, firstId, keys, rows.facts(), "DISTINCT ON");
        } else if (node instanceof PlanNode.Limit) {
            return requireSubqueryTables(
                    node,
                    new DemandNode.Grouping(input, firstId, Set.of(), input.facts(), "LIMIT or OFFSET"),
                    "a subquery in LIMIT");
        } else if (node instanceof PlanNode.Pivot pivot) {
            Set<RowVariable> keys = pivot.keys().stream().map(this::getVariable).collect(Collectors.toSet());
            columns.put(pivot.generated(), variables.createUnknown(PlanNode.Pivot.CONSTRUCT));
            return new DemandNode.Grouping(
                    input,
                    firstId,
                    keys,
                    keys.isEmpty() ? RowFact.alwaysTrue() : input.facts(),
                    PlanNode.Pivot.CONSTRUCT);
        } else if (node instanceof PlanNode.Sort || node instanceof PlanNode.Distinct) {
            return requireSubqueryTables(node, input, "a subquery in ORDER BY");
        }
        throw new UnsupportedPlanException("an operator without a demand rule");
    }

    /** {@code input} with the facts that {@code expressions} has collected, and with the subqueries of {@code node}. */
    private DemandNode evaluate(PlanNode node, DemandNode input, ExpressionTranslator expressions) {
        List<DemandNode.Subquery> subqueries = node.getSubqueries().stream()
                .map(subquery -> translateSubquery(subquery, expressions))
                .toList();
        DemandNode filtered = new DemandNode.Filter(input, expressions.getFacts());
        return subqueries.isEmpty() ? filtered : new DemandNode.RowDependencies(filtered, List.of(), subqueries);
    }

    private DemandNode.Subquery translateSubquery(PlanSubquery subquery, ExpressionTranslator expressions) {
        Optional<RowVariable> value = subquery.comparison().map(any -> expressions.translate(any.value()));
        int firstId = variables.getNextId();
        DemandNode query = translate(subquery.plan());
        Optional<RowFact.Link> match = subquery.comparison()
                .flatMap(any -> ComparisonFacts.link(
                        value.orElseThrow(),
                        any.operator(),
                        getVariable(subquery.plan().getColumns().get(0))));
        return new DemandNode.Subquery(query, firstId, match);
    }

    /** {@code input}, which also requires every row of the tables that the subqueries of {@code node} read. */
    private DemandNode requireSubqueryTables(PlanNode node, DemandNode input, String construct) {
        return new DemandNode.RowDependencies(
                input,
                List.of(),
                node.getSubqueries().stream()
                        .map(subquery -> new DemandNode.Subquery(
                                new DemandNode.Opaque(subquery.plan().getTables(), construct),
                                variables.getNextId(),
                                Optional.empty()))
                        .toList());
    }

    private DemandNode translateUnknown(PlanNode leaf, String construct) {
        leaf.getColumns().forEach(column -> columns.put(column, variables.createUnknown(construct)));
        return new DemandNode.Opaque(leaf.getTables(), construct);
    }

    private DemandNode translateScan(PlanNode.Scan scan) {
        RequiredRowsAnalyzer.InputTable table = Objects.requireNonNull(tables.get(scan.table()));
        Map<String, RowVariable> byName = new LinkedHashMap<>();
        for (PlanColumn column : scan.columns()) {
            columns.put(column, variables.createTyped(column.type()));
            byName.put(column.label(), getVariable(column));
        }
        RowFact facts = table.schema()
                .findTimeColumn()
                .map(time -> byName.get(time.name()))
                .<RowFact>map(time -> new RowFact.Constrained(time, ValueConstraint.of(table.extent())))
                .orElse(RowFact.alwaysTrue());
        return new DemandNode.Scan(scan.table(), byName, facts);
    }

    /** An ascending series of times lies between its first two arguments. */
    private DemandNode translateTableFunction(PlanNode.TableFunction function) {
        String construct = function.call().function() + "()";
        DemandNode relation = translateUnknown(function, construct);
        List<Expression> arguments = function.call().getArgumentValues();
        if (arguments.size() != 3
                || constants
                        .readInterval(arguments.get(2))
                        .filter(step -> step.months() >= 0 && !step.time().isNegative())
                        .isEmpty()) {
            return relation;
        }
        ExpressionTranslator expressions = createExpressionTranslator();
        RowVariable start = expressions.translate(arguments.get(0));
        RowVariable end = expressions.translate(arguments.get(1));
        if (!start.isTime() || !end.isTime()) {
            return relation;
        }
        boolean isZoned = start.type().equals(SqlType.TIMESTAMPTZ) || end.type().equals(SqlType.TIMESTAMPTZ);
        RowVariable time = variables.create(isZoned ? SqlType.TIMESTAMPTZ : SqlType.TIMESTAMP, construct);
        columns.put(function.column(), time);
        expressions.addFact(ComparisonFacts.compare(start, ComparisonOperator.LESS_OR_EQUAL, time));
        expressions.addFact(ComparisonFacts.compare(time, ComparisonOperator.LESS_OR_EQUAL, end));
        return new DemandNode.Filter(relation, expressions.getFacts());
    }

    private DemandNode translateAggregate(
            PlanNode.Aggregate aggregate, DemandNode input, int firstId, ExpressionTranslator expressions) {
        Set<RowVariable> keys = new LinkedHashSet<>();
        String construct = "an aggregate that is not grouped by time";
        for (int i = 0; i < aggregate.keys().size(); i++) {
            int index = i;
            Assignment key = aggregate.keys().get(i);
            if (aggregate.groupingSets().stream().allMatch(set -> set.contains(index))) {
                columns.put(key.column(), expressions.translate(key.expression()));
                keys.add(getVariable(key.column()));
            } else {
                columns.put(key.column(), variables.createUnknown(GROUPING_SETS));
                construct = GROUPING_SETS;
            }
        }
        SelectedValueFacts selectedValues = new SelectedValueFacts(variables, expressions);
        aggregate.calls().forEach(call -> columns.put(call.column(), selectedValues.translate(call.expression())));
        DemandNode rows = evaluate(aggregate, input, expressions);
        // An empty grouping set yields a row even for no input, so no fact of the input holds for it.
        boolean hasInputRow = aggregate.groupingSets().stream().noneMatch(Set::isEmpty);
        return new DemandNode.Grouping(
                rows,
                firstId,
                keys,
                hasInputRow
                        ? RowFact.allOf(selectedValues.relateToKeys(keys, rows.facts()), rows.facts())
                        : RowFact.alwaysTrue(),
                construct);
    }

    private DemandNode translateJoin(PlanNode.Join join) {
        JoinDemandNode.Input left = translateJoinInput(join.left());
        int nesting = join.kind() == JoinKind.FULL ? 1 : 0;
        fullJoinDepth += nesting;
        if (fullJoinDepth > MAX_FULL_JOIN_DEPTH) {
            throw UnsupportedPlanException.ofExceededLimit();
        }
        JoinDemandNode.Input right = translateJoinInput(join.right());
        fullJoinDepth -= nesting;
        ExpressionTranslator expressions = createExpressionTranslator();
        expressions.addFact(new PredicateTranslator(expressions).translate(join.condition()));
        RowFact condition = expressions.getFacts();
        Optional<RowFact.Link> nearest =
                join.isAsOf() ? Optional.of(linkCloserMatches(join, condition, right)) : Optional.empty();
        return requireSubqueryTables(
                join, new JoinDemandNode(left, right, join.kind(), condition, nearest), "a subquery in ON");
    }

    private JoinDemandNode.Input translateJoinInput(PlanNode input) {
        int firstId = variables.getNextId();
        DemandNode relation = translate(input);
        return new JoinDemandNode.Input(
                relation,
                firstId,
                variables.getNextId(),
                new RowFact.All(input.getColumns().stream()
                        .map(column -> RowFact.isNull(getVariable(column)))
                        .toList()));
    }

    /**
     * Only a closer row can replace the match of an ASOF join, so a limit on the age of the match holds for those rows too.
     * If the inequality is not between times, any row can replace it.
     */
    private RowFact.Link linkCloserMatches(PlanNode.Join join, RowFact condition, JoinDemandNode.Input right) {
        // With a single ordering comparison in the condition, that is the one that the engine matches by.
        long orderingCount = join.condition()
                .streamTree()
                .filter(part -> (part instanceof Comparison comparison
                                && comparison.operator().isOrdering())
                        || (part instanceof Operation operation && operation.operator() == Operator.BETWEEN))
                .count();
        for (RowFact fact : condition.getConjuncts()) {
            if (orderingCount <= 1
                    && fact instanceof RowFact.Link link
                    && right.owns(link.from()) != right.owns(link.to())) {
                RowFact.Link fromRight = right.owns(link.from()) ? link : link.reverse();
                Bounds.Shift reach = fromRight.bounds().toShift();
                if (reach.before().isPresent() != reach.after().isPresent()) {
                    return new RowFact.Link(
                            fromRight.from(),
                            fromRight.from(),
                            new Bounds.Shift(
                                    reach.before().map(side -> Duration.ZERO),
                                    reach.after().map(side -> Duration.ZERO)));
                }
            }
        }
        RowVariable unrelated = variables.createTyped(SqlType.UNKNOWN);
        return new RowFact.Link(unrelated, unrelated, Bounds.all());
    }

    private DemandNode translateSetOperation(PlanNode.SetOperation operation) {
        List<DemandNode> branches =
                operation.inputs().stream().map(this::translate).toList();
        List<List<RowFact>> equalities = branches.stream()
                .<List<RowFact>>map(branch -> new ArrayList<>())
                .toList();
        List<List<PlanColumn>> inputColumns =
                operation.inputs().stream().map(PlanNode::getColumns).toList();
        for (int i = 0; i < operation.columns().size(); i++) {
            int index = i;
            List<RowVariable> values = inputColumns.stream()
                    .map(each -> getVariable(each.get(index)))
                    .toList();
            Optional<SqlType> type = RowVariable.findCommonType(values.stream()
                    .filter(value -> !value.type().equals(SqlType.NULL))
                    .toList());
            RowVariable result = type.map(variables::createTyped)
                    .orElseGet(() -> variables.createUnknown("a union of columns that are not all known to be times"));
            columns.put(operation.columns().get(i), result);
            for (int branch = 0; type.isPresent() && branch < values.size(); branch++) {
                equalities
                        .get(branch)
                        .add(
                                values.get(branch).type().equals(SqlType.NULL)
                                        ? RowFact.isNull(result)
                                        : RowFact.equal(result, values.get(branch)));
            }
        }
        return new DemandNode.SetOperation(
                IntStream.range(0, branches.size())
                        .<DemandNode>mapToObj(
                                i -> new DemandNode.Filter(branches.get(i), new RowFact.All(equalities.get(i))))
                        .toList(),
                operation.operator() == SetOperator.UNION);
    }

    private ExpressionTranslator createExpressionTranslator() {
        return new ExpressionTranslator(variables, this::getVariable, constants, now);
    }
}
