package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.engine.SqlType;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimePartitioning;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The casts, calls and operators that shift a time by a bounded amount, and are NULL exactly when the time is. */
record TimeFunctions(ConstantReader constants) {
    /**
     * One application of such a function.
     *
     * @param bounds the bounds of the result, relative to the operand
     * @param identity equal for two steps that return the same result for the same operand
     */
    record Step(RowVariable operand, Bounds bounds, SqlType type, List<?> identity) {}

    private static final Bounds TO_DATE = new Bounds.Truncate(TimePartitioning.of(Duration.ofDays(1)));

    /** The Monday from which the engine counts buckets and weeks. */
    private static final LocalDateTime ORIGIN = LocalDateTime.parse("2000-01-03T00:00");

    private static final Set<String> ZONES = ZoneId.getAvailableZoneIds();

    /** The time type that a cast gives, if it gives one. */
    static Optional<SqlType> findCastType(Cast cast) {
        return Optional.ofNullable(
                switch (cast.type()) {
                    case "DATE" -> SqlType.DATE;
                    case "TIMESTAMP", "DATETIME" -> SqlType.TIMESTAMP;
                    case "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE" -> SqlType.TIMESTAMPTZ;
                    default -> null;
                });
    }

    /** The step that {@code expression} applies, where {@code values} translates its operands. */
    Optional<Step> findStep(Expression expression, Function<Expression, RowVariable> values) {
        Function<Expression, Optional<RowVariable>> time =
                operand -> Optional.of(values.apply(operand)).filter(RowVariable::isTime);
        if (expression instanceof Cast cast) {
            return findCastType(cast)
                    .flatMap(type -> time.apply(cast.operand())
                            .map(operand -> new Step(
                                    operand, type.equals(SqlType.DATE) ? TO_DATE : Bounds.same(), type, List.of())));
        }
        if (!(expression instanceof Call call)) {
            return Optional.empty();
        }
        List<Expression> arguments = call.getArgumentValues();
        if (!call.isPositional()
                || arguments.size() < 2
                || (arguments.size() > 2 && !call.function().equals("time_bucket"))) {
            return Optional.empty();
        }
        Expression first = arguments.get(0);
        Expression second = arguments.get(1);
        return switch (call.function()) {
            case "+", "date_add" ->
                time.apply(first)
                        .map(operand -> findShift(operand, second, 1))
                        .orElseGet(() -> time.apply(second).flatMap(operand -> findShift(operand, first, 1)));
            case "-" -> time.apply(first).flatMap(operand -> findShift(operand, second, -1));
            case "date_trunc", "datetrunc" ->
                time.apply(second)
                        .flatMap(operand -> constants
                                .readString(first)
                                .flatMap(SqlInterval::findUnit)
                                .flatMap(TimeFunctions::findBuckets)
                                .map(grid -> new Step(
                                        operand, new Bounds.Truncate(grid), widenToTimestamp(operand), List.of())));
            case "time_bucket" ->
                time.apply(second)
                        .flatMap(operand -> constants
                                .readInterval(first)
                                .flatMap(TimeFunctions::findBuckets)
                                .flatMap(grid -> findBucket(
                                        operand,
                                        grid,
                                        arguments.stream().skip(2).findFirst())));
            case "timezone" ->
                time.apply(second)
                        .flatMap(operand ->
                                constants.readString(first).flatMap(zone -> findZoneConversion(operand, zone)));
            default -> Optional.empty();
        };
    }

    private Optional<Step> findShift(RowVariable operand, Expression amount, int sign) {
        if (operand.type().equals(SqlType.DATE) && constants.readString(amount).isPresent()) {
            return Optional.empty();
        }
        Optional<SqlInterval> days = constants
                .readInteger(amount)
                .filter(count -> operand.type().equals(SqlType.DATE))
                .flatMap(count -> new SqlInterval(0, Duration.ofDays(1)).multiply(count));
        SqlType type = days.isPresent() ? SqlType.DATE : widenToTimestamp(operand);
        return days.or(() -> constants.readInterval(amount))
                .flatMap(interval -> interval.multiply(sign))
                .map(interval -> new Step(operand, interval.toBounds(), type, List.of(interval)));
    }

    private Optional<Step> findBucket(RowVariable operand, TimePartitioning grid, Optional<Expression> option) {
        Optional<Bounds> bounds =
                option.isEmpty() ? Optional.of(new Bounds.Truncate(grid)) : findBucket(grid, option.get(), operand);
        if (operand.type().equals(SqlType.DATE)
                && (option.isPresent() || grid.getMaxPartitionLength().toSeconds() % 86_400 != 0)) {
            bounds = bounds.map(each -> each.then(TO_DATE));
        }
        // The option is part of the identity, because two different buckets can have the same bounds.
        return bounds.map(
                each -> new Step(operand, each, operand.type(), option.stream().toList()));
    }

    private Optional<Bounds> findBucket(TimePartitioning grid, Expression option, RowVariable operand) {
        if (constants.readString(option).isPresent()) {
            return constants
                    .readString(option)
                    .filter(zone -> operand.type().equals(SqlType.TIMESTAMPTZ))
                    .map(zone -> computeLocalBucketBounds(grid, zone));
        }
        Optional<SqlInterval> offset = constants.readInterval(option);
        if (offset.isPresent()) {
            return offset.map(
                    by -> by.negate().toBounds().then(new Bounds.Truncate(grid)).then(by.toBounds()));
        }
        return Optional.of(option)
                .filter(origin ->
                        origin instanceof Cast cast && findCastType(cast).equals(Optional.of(operand.type())))
                .flatMap(origin -> constants.readTimes(origin.getOperands().get(0), operand.type()))
                .map(origins -> grid instanceof TimePartitioning.Fixed fixed
                                && origins.ranges().size() == 1
                        ? new Bounds.Truncate(new TimePartitioning.Fixed(fixed.width(), origins.getStart()))
                        : Bounds.around(grid.getMaxPartitionLength(), Duration.ofDays(31)));
    }

    /**
     * Buckets of whole days and months follow the zone's local time. Shorter ones take only their origin from the
     * zone.
     */
    private static Bounds computeLocalBucketBounds(TimePartitioning grid, String zone) {
        Bounds local = computeLocalTimeBounds(zone);
        Bounds byClock = local.then(new Bounds.Truncate(grid)).then(local.invert());
        if (!(grid instanceof TimePartitioning.Fixed fixed)) {
            return byClock;
        }
        Bounds byOrigin = findZoneRules(zone)
                .<Bounds>map(rules -> new Bounds.Truncate(
                        new TimePartitioning.Fixed(fixed.width(), ORIGIN.toInstant(rules.getOffset(ORIGIN)))))
                .orElse(Bounds.around(fixed.width(), Duration.ZERO));
        // 24 hours and one day are equal intervals here, but not in the engine.
        return fixed.width().toSeconds() % 86_400 == 0 ? byClock.or(byOrigin) : byOrigin;
    }

    private static Optional<Step> findZoneConversion(RowVariable operand, String zone) {
        return switch (operand.type().kind()) {
            case TIMESTAMPTZ ->
                Optional.of(new Step(operand, computeLocalTimeBounds(zone), SqlType.TIMESTAMP, List.of(zone)));
            case TIMESTAMP ->
                Optional.of(
                        new Step(operand, computeLocalTimeBounds(zone).invert(), SqlType.TIMESTAMPTZ, List.of(zone)));
            default -> Optional.empty();
        };
    }

    /**
     * The bounds of local time: every offset that the zone ever had, plus one hour, because the engine has its own
     * version of the zone rules.
     */
    private static Bounds computeLocalTimeBounds(String zone) {
        return findZoneRules(zone)
                .map(rules -> {
                    IntSummaryStatistics seconds = Stream.concat(
                                    Stream.of(rules.getOffset(Instant.MIN.plus(Duration.ofDays(1_000)))),
                                    rules.getTransitions().stream().map(change -> change.getOffsetAfter()))
                            .mapToInt(ZoneOffset::getTotalSeconds)
                            .summaryStatistics();
                    return rules.isFixedOffset()
                            ? Bounds.around(Duration.ofSeconds(-seconds.getMin()), Duration.ofSeconds(seconds.getMax()))
                            : Bounds.around(
                                    Duration.ofHours(1L - Math.floorDiv(seconds.getMin(), 3_600)),
                                    Duration.ofHours(1L - Math.floorDiv(-seconds.getMax(), 3_600)));
                })
                .orElse(Bounds.around(Duration.ofDays(1), Duration.ofDays(1)));
    }

    /** Libraries disagree on the meaning of abbreviations and offsets. */
    private static Optional<ZoneRules> findZoneRules(String zone) {
        return ZONES.contains(zone) && (zone.contains("/") || zone.equals("UTC"))
                ? Optional.of(ZoneId.of(zone).getRules())
                : Optional.empty();
    }

    private static Optional<TimePartitioning> findBuckets(SqlInterval width) {
        if (width.months() != 0) {
            return width.months() > 0 && width.time().isZero()
                    ? Optional.of(new TimePartitioning.Months((int) width.months()))
                    : Optional.empty();
        }
        if (width.time().compareTo(Duration.ZERO) <= 0) {
            return Optional.empty();
        }
        TimePartitioning fromMonday = new TimePartitioning.Fixed(width.time(), ORIGIN.toInstant(ZoneOffset.UTC));
        return Optional.of(
                fromMonday.floor(Instant.EPOCH).equals(Instant.EPOCH) ? TimePartitioning.of(width.time()) : fromMonday);
    }

    private static SqlType widenToTimestamp(RowVariable operand) {
        return operand.type().equals(SqlType.DATE) ? SqlType.TIMESTAMP : operand.type();
    }
}
