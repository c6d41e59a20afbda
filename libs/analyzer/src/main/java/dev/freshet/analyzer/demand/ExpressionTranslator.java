package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanSubquery;
import dev.freshet.analyzer.plan.UnknownValue;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.engine.SqlType;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Gives each expression of one plan node a variable, and collects the facts that define those variables. */
final class ExpressionTranslator {
    private static final Set<String> NOW =
            Set.of("now", "get_current_timestamp", "transaction_timestamp", "current_timestamp");
    private static final Set<String> TODAY = Set.of("today", "current_date");
    private static final Set<String> LOCAL_NOW = Set.of("current_localtimestamp", "localtimestamp");
    private static final int MAX_COALESCE_OPERANDS = 16;

    private final RowVariableFactory variables;
    private final Function<PlanColumn, RowVariable> columns;
    private final ConstantReader constants;
    private final TimeRanges now;
    private final Set<RowFact> facts = new LinkedHashSet<>();

    ExpressionTranslator(
            RowVariableFactory variables,
            Function<PlanColumn, RowVariable> columns,
            ConstantReader constants,
            TimeRanges now) {
        this.variables = variables;
        this.columns = columns;
        this.constants = constants;
        this.now = now;
    }

    ConstantReader getConstants() {
        return constants;
    }

    void addFact(RowFact fact) {
        facts.add(fact);
    }

    RowFact getFacts() {
        return new RowFact.All(List.copyOf(facts));
    }

    RowVariable translate(Expression expression) {
        if (expression instanceof PlanColumn column) {
            return columns.apply(column);
        }
        if (expression.equals(Literal.NULL)) {
            return variables.create(SqlType.NULL, "a NULL");
        }
        return translateTimeLiteral(expression)
                .or(() -> translateClock(expression))
                .or(() -> translateTimeFunction(expression))
                .or(() -> translateCoalesce(expression))
                .or(() -> translateChoice(expression))
                .orElseGet(() -> variables.createUnknown(describe(expression)));
    }

    /** As {@link #translate}, except that a string is read as a time if {@code other}, which it is compared with, is one. */
    RowVariable translateComparedWith(Expression expression, RowVariable other) {
        return Optional.of(other)
                .filter(RowVariable::isTime)
                .flatMap(time -> constants.readTimes(expression, time.type()))
                .map(times -> constrain(variables.createTyped(other.type()), times))
                .orElseGet(() -> translate(expression));
    }

    /** Names the construct of {@code expression}, for messages. */
    static String describe(Expression expression) {
        String function = FunctionCatalog.getFunctionName(expression);
        if (!function.isEmpty()) {
            return Character.isLetter(function.charAt(0)) ? function + "()" : "the operator " + function;
        } else if (expression instanceof Cast cast) {
            return "a cast to " + cast.type();
        } else if (expression instanceof UnknownValue unknown) {
            return unknown.getConstruct();
        } else if (expression instanceof Operation operation) {
            return operation.operator().name();
        }
        return expression instanceof PlanSubquery
                ? "a subquery that gives the time"
                : "an expression that is not a function of a time";
    }

    private Optional<RowVariable> translateCoalesce(Expression expression) {
        if (!(expression instanceof Operation operation)
                || operation.operator() != Operator.COALESCE
                || operation.operands().size() > MAX_COALESCE_OPERANDS) {
            return Optional.empty();
        }
        List<RowVariable> values =
                operation.operands().stream().map(this::translate).toList();
        return RowVariable.findCommonType(values).map(type -> {
            RowVariable result = variables.getOrCreate(values, type);
            List<RowFact> earlierAreNull = new ArrayList<>();
            List<RowFact> alternatives = new ArrayList<>();
            for (RowVariable value : values) {
                RowFact isSelected =
                        earlierAreNull.size() == values.size() - 1 ? RowFact.alwaysTrue() : RowFact.notNull(value);
                alternatives.add(RowFact.allOf(
                        new RowFact.All(List.copyOf(earlierAreNull)), isSelected, RowFact.equal(result, value)));
                earlierAreNull.add(RowFact.isNull(value));
            }
            facts.add(new RowFact.Any(alternatives));
            return result;
        });
    }

    /** CASE, greatest and least return one of their operands. The last two are NULL only if all operands are. */
    private Optional<RowVariable> translateChoice(Expression expression) {
        boolean isExtremum = expression instanceof Call call
                && Set.of("greatest", "least").contains(call.function())
                && call.isPositional();
        if (!isExtremum && !(expression instanceof Operation operation && operation.operator() == Operator.CASE)) {
            return Optional.empty();
        }
        List<Expression> operands = expression.getOperands();
        List<RowVariable> values = IntStream.range(0, operands.size())
                .filter(i -> isExtremum || i % 2 == 1 || i == operands.size() - 1)
                .mapToObj(i -> translate(operands.get(i)))
                .toList();
        return RowVariable.findCommonType(values).filter(SqlType::isTime).map(type -> {
            RowVariable result = variables.getOrCreate(List.of(expression), type);
            facts.add(new RowFact.Any(
                    values.stream().map(value -> RowFact.equal(result, value)).toList()));
            if (isExtremum) {
                facts.add(RowFact.anyOf(
                        RowFact.notNull(result),
                        new RowFact.All(values.stream().map(RowFact::isNull).toList())));
            }
            return result;
        });
    }

    private Optional<RowVariable> translateTimeFunction(Expression expression) {
        return new TimeFunctions(constants)
                .findStep(expression, this::translate)
                .map(step -> {
                    RowVariable result = variables.getOrCreateForStep(step);
                    facts.add(new RowFact.Link(step.operand(), result, step.bounds()));
                    return result;
                });
    }

    private Optional<RowVariable> translateTimeLiteral(Expression expression) {
        return expression instanceof Cast cast
                ? TimeFunctions.findCastType(cast)
                        .flatMap(type -> constants
                                .readTimes(cast.operand(), type)
                                .map(times -> createConstant(expression, type, times)))
                : Optional.empty();
    }

    private Optional<RowVariable> translateClock(Expression expression) {
        String name = expression instanceof Name keyword
                ? keyword.getIdentifier()
                : FunctionCatalog.getFunctionName(expression);
        if (TODAY.contains(name)) {
            return Optional.of(createConstant(
                    expression,
                    SqlType.DATE,
                    new Bounds.Truncate(TimePartitioning.of(Duration.ofDays(1))).getSourceRanges(now)));
        }
        if (name.equals("ago") && expression.getOperands().size() == 1) {
            return constants
                    .readInterval(expression.getOperands().get(0))
                    .map(interval -> createConstant(
                            expression,
                            SqlType.TIMESTAMPTZ,
                            interval.negate().toBounds().getSourceRanges(now)));
        }
        return NOW.contains(name) || LOCAL_NOW.contains(name)
                ? Optional.of(
                        createConstant(expression, NOW.contains(name) ? SqlType.TIMESTAMPTZ : SqlType.TIMESTAMP, now))
                : Optional.empty();
    }

    /** Equal constants share one variable, so that equal functions of them do too. */
    private RowVariable createConstant(Expression expression, SqlType type, TimeRanges times) {
        return constrain(variables.getOrCreate(List.of(expression), type), times);
    }

    private RowVariable constrain(RowVariable constant, TimeRanges times) {
        facts.add(new RowFact.Constrained(constant, ValueConstraint.of(times)));
        return constant;
    }
}
