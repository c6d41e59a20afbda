package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.demand.ValueRanges.Cut;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.engine.SqlType;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the values of literals and parameters. Where the value depends on a type that the engine chooses, the result covers
 * every possible value. The result is empty for any other expression.
 *
 * @param parameters by their names in the validated query
 */
record ConstantReader(Map<String, ?> parameters) {
    private static final Pattern TIME = Pattern.compile(
            "([1-8]\\d{3}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?)(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,38}(\\.\\d{1,38})?([eE][+-]?\\d\\d?)?");

    /** A cast to one of these types keeps the value of an integer below 2^53, or fails. */
    private static final Set<String> INTEGER_PRESERVING_TYPES = Set.of("INT", "INTEGER", "BIGINT", "DOUBLE");

    /** The value of a string literal, or of a parameter that is a string. */
    Optional<String> readString(Expression expression) {
        if (expression instanceof Cast cast && Set.of("VARCHAR", "TEXT").contains(cast.type())) {
            return readString(cast.operand());
        }
        return readLiteral(expression, Literal.Kind.STRING)
                .or(() -> readParameter(expression)
                        .filter(String.class::isInstance)
                        .map(String.class::cast));
    }

    /** A number, or a boolean as 0 or 1. */
    Optional<BigDecimal> readNumber(Expression expression) {
        if ((expression instanceof Cast cast && INTEGER_PRESERVING_TYPES.contains(cast.type()) && !cast.isTry())
                || (expression instanceof Call call
                        && call.function().equals("trunc")
                        && call.arguments().size() == 1)) {
            return readInteger(expression.getOperands().get(0)).map(BigDecimal::valueOf);
        }
        return readLiteral(
                        expression,
                        Literal.Kind.INTEGER,
                        Literal.Kind.NUMERIC,
                        Literal.Kind.BOOLEAN,
                        Literal.Kind.STRING)
                .or(() -> readParameter(expression).map(Object::toString))
                .map(text -> text.equals("true") ? "1" : text.equals("false") ? "0" : text)
                .filter(text -> NUMBER.matcher(text).matches())
                .map(BigDecimal::new);
    }

    /** An integer that every 64-bit numeric type holds exactly. */
    Optional<Long> readInteger(Expression expression) {
        return readNumber(expression)
                .filter(number -> number.stripTrailingZeros().scale() <= 0 && Math.abs(number.doubleValue()) < 0x1p53)
                .map(BigDecimal::longValue);
    }

    Optional<SqlInterval> readInterval(Expression expression) {
        if (expression instanceof Cast cast && cast.type().equals("INTERVAL")) {
            return readInterval(cast.operand());
        }
        if (expression instanceof Call call) {
            List<Expression> arguments = call.getArgumentValues();
            if (arguments.size() == 1 && call.function().startsWith("to_")) {
                return SqlInterval.findUnit(call.function().substring(3))
                        .flatMap(unit -> readInteger(arguments.get(0)).flatMap(unit::multiply));
            } else if (arguments.size() == 1 && call.function().equals("-")) {
                return readInterval(arguments.get(0)).map(SqlInterval::negate);
            } else if (arguments.size() == 2 && call.function().equals("*")) {
                return readProduct(arguments.get(0), arguments.get(1))
                        .or(() -> readProduct(arguments.get(1), arguments.get(0)));
            }
        }
        return readString(expression).flatMap(SqlInterval::parse);
    }

    private Optional<SqlInterval> readProduct(Expression interval, Expression factor) {
        return readInteger(factor)
                .flatMap(multiplier -> readInterval(interval).flatMap(value -> value.multiply(multiplier)));
    }

    /**
     * The instants that a string may denote as a value of {@code type}. TIMESTAMP drops an offset that TIMESTAMPTZ applies,
     * and DATE drops the time of day, unless another operand of BETWEEN or IN makes the engine choose a different type.
     */
    Optional<TimeRanges> readTimes(Expression expression, SqlType type) {
        Matcher text = TIME.matcher(readString(expression).orElse(""));
        if (!text.matches()) {
            return Optional.empty();
        }
        try {
            LocalDateTime local =
                    LocalDateTime.parse(text.group(1) + "T" + Objects.requireNonNullElse(text.group(2), "00:00"));
            return Optional.of(TimeRanges.unionOf(Stream.of(
                            local.toInstant(ZoneOffset.UTC),
                            local.toInstant(ZoneOffset.of(Objects.requireNonNullElse(text.group(3), "Z"))))
                    .flatMap(time ->
                            Stream.of(time, type.equals(SqlType.DATE) ? time.truncatedTo(ChronoUnit.DAYS) : time))
                    .map(time -> TimeRanges.of(TimeRange.closed(time, time)))));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** The values of {@code type} that the engine may find equal to {@code constant}. */
    Optional<ValueRanges.ValueRange> findEqualValues(Expression constant, SqlType type) {
        if (type.equals(SqlType.VARCHAR)) {
            return readString(constant).map(text -> new ValueRanges.ValueRange(Cut.below(text), Cut.above(text)));
        }
        return readNumber(constant)
                .filter(number -> type.isNumeric()
                        || (type.equals(SqlType.BOOLEAN)
                                && Set.of(BigDecimal.ZERO, BigDecimal.ONE).contains(number)))
                .map(number -> {
                    BigDecimal error = computeMaxError(constant, number, type);
                    return new ValueRanges.ValueRange(Cut.below(number.subtract(error)), Cut.above(number.add(error)));
                });
    }

    /** The engine may round the constant to {@code type}, or compare both values as floating point. */
    private BigDecimal computeMaxError(Expression constant, BigDecimal number, SqlType type) {
        boolean isFloat = type.kind() == SqlType.Kind.FLOAT;
        if (readInteger(constant)
                .filter(integer -> !isFloat || Math.abs(integer) < 1 << 24)
                .isPresent()) {
            return BigDecimal.ZERO;
        }
        BigDecimal resolution = isFloat || type.equals(SqlType.DOUBLE)
                ? BigDecimal.valueOf(Float.MIN_NORMAL)
                : BigDecimal.ONE.movePointLeft(type.getScale());
        return number.abs().movePointLeft(isFloat ? 6 : 14).add(resolution);
    }

    private static Optional<String> readLiteral(Expression expression, Literal.Kind... kinds) {
        return expression instanceof Literal literal && List.of(kinds).contains(literal.kind())
                ? Optional.of(literal.text())
                : Optional.empty();
    }

    private Optional<Object> readParameter(Expression expression) {
        return expression instanceof Expression.Parameter parameter
                ? Optional.ofNullable(parameters.get(parameter.name()))
                : Optional.empty();
    }
}
