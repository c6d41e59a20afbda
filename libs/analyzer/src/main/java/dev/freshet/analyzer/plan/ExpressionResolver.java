package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Argument;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Lambda;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Star;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** Turns an expression of the syntax tree into one of the plan, by resolving its names and planning its subqueries. */
final class ExpressionResolver {
    /** These functions take a field name or their result from the name of a column, which the plan does not keep. */
    private static final Set<String> NAME_SENSITIVE_FUNCTIONS =
            Set.of("alias", "struct_pack", "struct_insert", "struct_update", "union_value");

    private final QueryPlanner planner;
    private final NameScope scope;
    private final PlanningContext context;

    /** The lambda parameters in scope, each with the generated name that replaces it. */
    private final PMap<String, String> lambdaParameters;

    ExpressionResolver(QueryPlanner planner, NameScope scope, PlanningContext context) {
        this(planner, scope, context, HashTreePMap.empty());
    }

    private ExpressionResolver(
            QueryPlanner planner, NameScope scope, PlanningContext context, PMap<String, String> lambdaParameters) {
        this.planner = planner;
        this.scope = scope;
        this.context = context;
        this.lambdaParameters = lambdaParameters;
    }

    /** A resolver for expressions that see only the columns of enclosing queries. */
    static ExpressionResolver withoutFrom(QueryPlanner planner, PlanningContext context) {
        return new ExpressionResolver(
                planner, new NameScope(PlannedRelation.SINGLE_ROW, context.outerScope()), context);
    }

    Expression resolve(Expression expression) {
        return planner.descend(1, () -> resolveNode(expression));
    }

    private Expression resolveNode(Expression expression) {
        if (expression instanceof Name name) {
            return resolveName(name);
        } else if (expression instanceof Call call) {
            return resolveCall(call);
        } else if (expression instanceof Expression.Subquery subquery) {
            return new PlanSubquery(
                    subquery.kind(),
                    planner.planQuery(subquery.query(), context.withOuterScope(scope))
                            .node(),
                    subquery.comparison().map(any -> any.mapValue(this::resolve)));
        } else if (expression instanceof Lambda lambda) {
            Map<String, String> generated = new LinkedHashMap<>();
            lambda.parameters()
                    .forEach(name -> generated.put(name, "_p" + computeLambdaDepth() + "_" + generated.size()));
            return new Lambda(
                    List.copyOf(generated.values()),
                    new ExpressionResolver(planner, scope, context, lambdaParameters.plusAll(generated))
                            .resolve(lambda.body()));
        } else if (expression instanceof Star) {
            return new UnknownValue(
                    SelectItemExpander.UNKNOWN_COLUMNS,
                    expression.getOperands().stream().map(this::resolve).toList());
        } else if (expression instanceof Expression.Position position) {
            return new UnknownValue("the column number #" + position.number());
        }
        return expression.mapOperands(this::resolve);
    }

    /** A number that the generated names of no enclosing lambda have. */
    private int computeLambdaDepth() {
        return lambdaParameters.values().stream()
                        .mapToInt(name -> Integer.parseInt(name.substring(2, name.lastIndexOf('_'))))
                        .max()
                        .orElse(0)
                + 1;
    }

    private Expression resolveName(Name name) {
        String first = name.path().get(0);
        String parameter = lambdaParameters.get(first);
        Optional<Expression> resolved = parameter != null
                ? Optional.of(NameScope.extractFields(
                        new Name(List.of(parameter)),
                        name.writtenPath().subList(1, name.path().size())))
                : scope.resolve(name, planner::isRowExpression);
        if (resolved.isEmpty()
                && FunctionCatalog.CLOCK_KEYWORDS.contains(name.getIdentifier())
                && !scope.mayDefine(first)) {
            return new Name(name.path());
        }
        return resolved.orElseGet(() -> new UnknownValue("the name " + String.join(".", name.path())));
    }

    private Expression resolveCall(Call written) {
        boolean isChained = !written.qualifier().isEmpty()
                && !Set.of("main", "pg_catalog", "system")
                        .contains(written.qualifier().get(0));
        Call call = written;
        if (isChained) {
            List<Argument> arguments = new ArrayList<>(written.arguments());
            arguments.add(0, new Argument("", new Name(written.qualifier())));
            call = new Call(
                    List.of(),
                    written.function(),
                    arguments,
                    written.isDistinct(),
                    written.filter(),
                    written.orderBy(),
                    written.exportsState());
        }
        Call resolved = call.mapOperands(this::resolve);
        if (scope.outer().isPresent()
                && planner.getFunctions().isAggregate(call)
                && mayBelongToOuterQuery(call, resolved)) {
            throw new UnsupportedPlanException("an aggregate over the columns of an outer query");
        }
        // The qualifier is case-folded, so it cannot be trusted as the key of a JSON value.
        boolean isAmbiguous = isChained
                ? written.qualifier().size() > 1
                        && !(resolved.getArgumentValues().get(0) instanceof PlanColumn)
                : !call.qualifier().isEmpty()
                        && scope.mayDefine(call.qualifier().get(0));
        boolean readsColumnNames = NAME_SENSITIVE_FUNCTIONS.contains(call.function())
                && call.arguments().stream()
                        .skip(call.function().matches("struct_(insert|update)") ? 1 : 0)
                        .anyMatch(argument -> argument.name().isEmpty());
        return isAmbiguous || readsColumnNames ? new UnknownValue(call.function() + "()", List.of(resolved)) : resolved;
    }

    /** An aggregate that reads only columns of an enclosing query aggregates the rows of that query. */
    private boolean mayBelongToOuterQuery(Call written, Call resolved) {
        Set<PlanColumn> columns = PlanColumn.findIn(resolved);
        return Collections.disjoint(columns, scope.from().node().getColumns())
                && (!columns.isEmpty()
                        || resolved.findAll(PlanSubquery.class).findAny().isPresent()
                        || written.findAll(Name.class)
                                .anyMatch(
                                        name -> scope.mayOuterDefine(name.path().get(0))));
    }
}
