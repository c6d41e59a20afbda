package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Collate;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Star;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.SortKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans one SELECT as its clauses in evaluation order: WHERE, GROUP BY, HAVING, windows, QUALIFY, unnest, the select list, DISTINCT, LIMIT. */
final class SelectPlanner {
    private final QueryPlanner planner;
    private final QueryNode.Select select;
    private final PlanningContext context;
    private final List<SelectItemExpander.Item> items;
    private final List<ScopeField> outputFields;
    private final NameScope scope;
    private final ExpressionResolver resolver;
    private final Set<String> aliasesInProgress = new HashSet<>();

    /** The value of each item, then those that only ORDER BY or DISTINCT ON needs. */
    private final List<Expression> values = new ArrayList<>();

    SelectPlanner(QueryPlanner planner, QueryNode.Select select, PlanningContext context) {
        this.planner = planner;
        this.select = select;
        this.context = context;
        PlannedRelation from = planner.planTable(select.from(), context);
        this.items = new SelectItemExpander(planner.getFunctions(), new NameScope(from, context.outerScope()))
                .expand(select.items());
        this.outputFields = items.stream().map(SelectItemExpander.Item::field).toList();
        Map<String, Supplier<Expression>> aliases = new HashMap<>();
        this.scope = new NameScope(from, context.outerScope(), aliases);
        this.resolver = new ExpressionResolver(planner, scope, context);
        for (SelectItemExpander.Item item : items) {
            String name = item.field().name();
            if (item.definesAlias()) {
                aliases.merge(
                        name, () -> resolveItem(item), (first, second) -> () -> new UnknownValue("the name " + name));
            }
        }
    }

    PlannedRelation plan() {
        items.forEach(item -> values.add(resolveItem(item)));
        QueryNode.Modifiers modifiers = select.modifiers();
        List<SortKey> writtenOrder = expandOrderByAll(modifiers.orderBy(), outputFields);
        List<Integer> orderIndexes = writtenOrder.stream()
                .map(key -> addModifierValue(key.expression()))
                .toList();
        List<Integer> distinctIndexes = modifiers.distinctOn().isEmpty()
                ? IntStream.range(0, items.size()).boxed().toList()
                : modifiers.distinctOn().stream().map(this::addModifierValue).toList();

        PlanNode node = planUpToSelectList();
        List<Assignment> assignments = IntStream.range(0, values.size())
                .mapToObj(i -> planner.assign(getLabel(i), values.get(i)))
                .toList();
        List<PlanColumn> columns = assignments.stream().map(Assignment::column).toList();
        List<SortKey> orderBy = IntStream.range(0, writtenOrder.size())
                .mapToObj(i -> writtenOrder.get(i).mapExpression(key -> columns.get(orderIndexes.get(i))))
                .toList();
        node = new PlanNode.Project(node, assignments);
        if (modifiers.isDistinct()) {
            node = new PlanNode.Distinct(
                    node, distinctIndexes.stream().<Expression>map(columns::get).toList(), orderBy);
        }
        node = planner.planOrderAndLimit(node, modifiers, orderBy, context);
        if (columns.size() > items.size()) {
            node = PlanNode.Project.of(node, columns.subList(0, items.size()), List.of());
        }
        return new PlannedRelation(
                node,
                IntStream.range(0, items.size())
                        .mapToObj(i -> new ScopeField(
                                "",
                                outputFields.get(i).name(),
                                columns.get(i),
                                outputFields.get(i).isWildcard()))
                        .toList());
    }

    /** Replaces ORDER BY ALL with the numbers of all output columns. */
    static List<SortKey> expandOrderByAll(List<SortKey> orderBy, List<ScopeField> fields) {
        boolean isAll = orderBy.size() == 1
                && orderBy.get(0)
                        .expression()
                        .equals(new Star("", true, Optional.empty(), List.of(), Map.of(), Map.of()));
        return isAll
                ? IntStream.rangeClosed(1, fields.size())
                        .mapToObj(number -> orderBy.get(0).mapExpression(star -> Literal.of(number)))
                        .toList()
                : orderBy;
    }

    /** The index of the output column that a number or a bare name in ORDER BY or DISTINCT ON refers to. */
    static Optional<Integer> findOutputIndex(Expression key, List<ScopeField> fields) {
        if (key instanceof Name name && name.path().size() == 1) {
            return ScopeField.find(fields, name.getIdentifier()).map(fields::indexOf);
        }
        return (key instanceof Expression.Position position
                        ? Optional.of((long) position.number())
                        : key.findIntegerValue())
                .filter(number -> number >= 1
                        && number <= ScopeField.takePositioned(fields).size())
                .map(number -> number.intValue() - 1);
    }

    /** Plans every clause before the select list, and rewrites {@link #values} to read the result. */
    private PlanNode planUpToSelectList() {
        PlanNode node = addFilter(scope.from().node(), select.where().map(resolver::resolve));
        Optional<Expression> having = select.having().map(resolver::resolve);
        Optional<Expression> qualify = select.qualify().map(resolver::resolve);
        List<Expression> keys = resolveGroupingKeys();
        boolean isGrouped = !keys.isEmpty()
                || !select.groupBy().sets().isEmpty()
                || having.isPresent()
                || Stream.concat(values.stream(), qualify.stream())
                        .flatMap(Expression::streamTree)
                        .anyMatch(part -> planner.getFunctions().isAggregate(part)
                                || (select.groupBy().isAll() && part instanceof UnknownValue));
        if (isGrouped) {
            AggregatePlanner aggregation =
                    new AggregatePlanner(planner, scope, keys, select.groupBy().sets());
            values.replaceAll(aggregation::rewrite);
            having = having.map(aggregation::rewriteHaving);
            qualify = qualify.map(aggregation::rewrite);
            node = addFilter(aggregation.plan(node), having);
        }
        CallExtractor windows = new CallExtractor(planner, WindowCall.class::isInstance);
        values.replaceAll(windows::extractFrom);
        qualify = qualify.map(windows::extractFrom);
        node = addFilter(windows.getCalls().isEmpty() ? node : new PlanNode.Window(node, windows.getCalls()), qualify);
        CallExtractor unnests = new CallExtractor(planner, planner.getFunctions()::isUnnest);
        values.replaceAll(unnests::extractFrom);
        return unnests.getCalls().isEmpty() ? node : new PlanNode.Unnest(node, unnests.getCalls());
    }

    private List<Expression> resolveGroupingKeys() {
        if (select.groupBy().isAll()) {
            return IntStream.range(0, items.size())
                    .filter(i -> !outputFields.get(i).isWildcard())
                    .mapToObj(values::get)
                    .filter(this::isKeyOfGroupByAll)
                    .toList();
        }
        return select.groupBy().keys().stream()
                .map(key -> {
                    boolean isReference = key instanceof Name name
                            ? scope.isAlias(name.getIdentifier())
                            : key.findIntegerValue().isPresent();
                    return isReference
                            ? findOutputIndex(key, outputFields)
                                    .map(values::get)
                                    .orElseGet(() -> new UnknownValue(SelectItemExpander.UNKNOWN_COLUMNS))
                            : resolver.resolve(key);
                })
                .toList();
    }

    /** An item that holds an unknown value is left out, which can only make the groups larger than they are. */
    private boolean isKeyOfGroupByAll(Expression value) {
        return value.streamTree()
                        .noneMatch(part -> part instanceof WindowCall
                                || part instanceof UnknownValue
                                || planner.getFunctions().isAggregate(part))
                && !Collections.disjoint(
                        PlanColumn.findIn(value), scope.from().node().getColumns());
    }

    /** The index in {@link #values} of a key of ORDER BY or DISTINCT ON, which is added if it is not there. */
    private int addModifierValue(Expression key) {
        return findOutputIndex(key, outputFields).orElseGet(() -> {
            Expression value = resolveModifierKey(key);
            if (!values.contains(value)) {
                values.add(value);
            }
            return values.indexOf(value);
        });
    }

    private Expression resolveModifierKey(Expression key) {
        if (key instanceof Collate collate) {
            return new Collate(values.get(addModifierValue(collate.operand())), collate.collation());
        }
        boolean mayBeOutputColumn = key.findIntegerValue().isPresent()
                || (key instanceof Name name
                        && name.path().size() == 1
                        && outputFields.stream().anyMatch(field -> field.mayMatch(name.getIdentifier())));
        return mayBeOutputColumn
                ? new UnknownValue("an ambiguous key of ORDER BY or DISTINCT ON")
                : resolver.resolve(key);
    }

    /** Resolves the item again at each call, so that each copy of a subquery has its own columns. */
    private Expression resolveItem(SelectItemExpander.Item item) {
        ScopeField field = item.field();
        if (item.isResolved()) {
            return field.value();
        }
        if (item.definesAlias() && !aliasesInProgress.add(field.name())) {
            // Inside its own expression an alias is not visible, so the name is that of an outer column.
            return new UnknownValue("the name " + field.name());
        }
        Expression value = resolver.resolve(field.value());
        if (item.definesAlias()) {
            aliasesInProgress.remove(field.name());
        }
        return value;
    }

    private String getLabel(int index) {
        if (index >= items.size()) {
            return "";
        }
        ScopeField field = outputFields.get(index);
        return !field.isWildcard()
                ? field.name()
                : field.value() instanceof PlanColumn column ? column.label() : SelectItemExpander.UNKNOWN_COLUMNS;
    }

    private static PlanNode addFilter(PlanNode input, Optional<Expression> condition) {
        return condition.isPresent() ? new PlanNode.Filter(input, condition.get()) : input;
    }
}
