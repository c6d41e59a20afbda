package dev.freshet.simulation;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Replaces a derived table's SQL: a function of whole sources, with correct bounds. Updates apply it to parts of the
 * sources, and the oracle applies it to all rows.
 *
 * @param deltaRule how the result is updated from added rows
 */
record Formula(
        List<TableSource> sources,
        boolean hasTimeColumn,
        DeltaRule deltaRule,
        Function<Map<String, List<SimulatedRow>>, List<SimulatedRow>> function) {
    enum DeltaRule {
        RECOMPUTE,
        /** The result over the added rows is added to the stored rows. */
        APPEND,
        /** It is summed with the stored rows of the same time. */
        SUM
    }

    Formula(
            List<TableSource> sources,
            boolean hasTimeColumn,
            Function<Map<String, List<SimulatedRow>>, List<SimulatedRow>> function) {
        this(sources, hasTimeColumn, DeltaRule.RECOMPUTE, function);
    }

    private Formula withDeltaRule(DeltaRule rule) {
        return new Formula(sources, hasTimeColumn, rule, function);
    }

    /** A value that {@link #strict} cannot compute. */
    static final long INVALID_VALUE = -1;

    static final TimePartitioning HOURS = TimePartitioning.of(Duration.ofHours(1));
    static final TimePartitioning DAYS = TimePartitioning.of(Duration.ofDays(1));

    List<SimulatedRow> apply(Map<String, List<SimulatedRow>> inputs) {
        return function.apply(inputs);
    }

    /** A redefinition that adds {@code amount} to every value. */
    Formula plus(long amount) {
        return new Formula(
                sources, hasTimeColumn, function.andThen(rows -> mapValues(rows, row -> row.value() + amount)));
    }

    static Formula copy(String source) {
        return ofSingleSource(source, Bounds.same(), rows -> mapValues(rows, SimulatedRow::value));
    }

    /** Filters out odd values, so that many updates change nothing. */
    static Formula evenOnly(String source) {
        return ofSingleSource(
                        source,
                        Bounds.same(),
                        rows -> mapValues(
                                rows.stream()
                                        .filter(row -> row.value() % 2 == 0)
                                        .toList(),
                                SimulatedRow::value))
                .withDeltaRule(DeltaRule.APPEND);
    }

    static Formula strict(String source) {
        return ofSingleSource(
                source,
                Bounds.same(),
                rows -> mapValues(rows, row -> {
                    if (row.value() == INVALID_VALUE) {
                        throw new FreshetException(ErrorCode.SQL_FAILED, "poison at " + row.time());
                    }
                    return row.value();
                }));
    }

    static Formula sums(String source, TimePartitioning grid) {
        return ofSingleSource(source, new Bounds.Bucket(grid), rows -> sums(rows, grid))
                .withDeltaRule(DeltaRule.SUM);
    }

    static Formula moving(String source, Duration window) {
        return ofSingleSource(
                source,
                Bounds.around(window, Duration.ZERO),
                rows -> mapValues(rows, row -> sum(rows, row.time().minus(window), row.time())));
    }

    static Formula cumulative(String source) {
        Bounds allEarlierTime = new Bounds.Shift(Optional.empty(), Optional.of(Duration.ZERO));
        return ofSingleSource(
                source, allEarlierTime, rows -> mapValues(rows, row -> sum(rows, Times.BEGINNING, row.time())));
    }

    static Formula total(String source) {
        return new Formula(
                List.of(createSource(source, Bounds.all())),
                false,
                inputs -> List.of(
                        SimulatedRow.of(SimulatedRow.TIMELESS, sum(inputs.get(source), Times.BEGINNING, Times.END))));
    }

    static Formula union(String one, String other) {
        return new Formula(
                        List.of(createSource(one, Bounds.same()), createSource(other, Bounds.same())),
                        true,
                        inputs -> mapValues(
                                Stream.concat(inputs.get(one).stream(), inputs.get(other).stream())
                                        .toList(),
                                SimulatedRow::value))
                .withDeltaRule(DeltaRule.APPEND);
    }

    /** Adds to each fact all that the other table has on its day. */
    static Formula joinedByDay(String facts, String other) {
        return new Formula(
                List.of(
                        createSource(facts, Bounds.same()),
                        createSource(other, new Bounds.Truncate(DAYS).then(new Bounds.Bucket(DAYS)))),
                true,
                inputs -> mapValues(
                        inputs.get(facts),
                        row -> row.value()
                                + sum(
                                        inputs.get(other),
                                        DAYS.floor(row.time()),
                                        DAYS.getPartition(row.time()).getLastInstant())));
    }

    /** Adds to each fact all that the other table has. */
    static Formula joinedToAll(String facts, String other) {
        return new Formula(
                List.of(createSource(facts, Bounds.same()), createSource(other, Bounds.all())),
                true,
                inputs -> mapValues(
                        inputs.get(facts), row -> row.value() + sum(inputs.get(other), Times.BEGINNING, Times.END)));
    }

    /** Each day's sum plus the table's own row of the day before. */
    static Formula balance(String source, String ownName) {
        Duration day = Duration.ofDays(1);
        return new Formula(
                List.of(
                        createSource(source, new Bounds.Bucket(DAYS)),
                        createSource(ownName, Bounds.around(day, day.negated()))),
                true,
                inputs -> mapValues(
                        sums(inputs.get(source), DAYS),
                        row -> row.value()
                                + sum(
                                        inputs.get(ownName),
                                        row.time().minus(day),
                                        row.time().minus(day))));
    }

    private static Formula ofSingleSource(String source, Bounds bounds, UnaryOperator<List<SimulatedRow>> function) {
        return new Formula(List.of(createSource(source, bounds)), true, inputs -> function.apply(inputs.get(source)));
    }

    private static TableSource createSource(String name, Bounds bounds) {
        return new TableSource(name, bounds, Optional.empty());
    }

    private static List<SimulatedRow> mapValues(List<SimulatedRow> rows, ToLongFunction<SimulatedRow> value) {
        return rows.stream()
                .map(row -> SimulatedRow.of(row.time(), value.applyAsLong(row)))
                .toList();
    }

    static List<SimulatedRow> sums(List<SimulatedRow> rows, TimePartitioning grid) {
        Map<Instant, Long> sums = new TreeMap<>();
        rows.forEach(row -> sums.merge(grid.floor(row.time()), row.value(), Long::sum));
        return sums.entrySet().stream()
                .map(sum -> SimulatedRow.of(sum.getKey(), sum.getValue()))
                .toList();
    }

    private static long sum(List<SimulatedRow> rows, Instant first, Instant last) {
        return rows.stream()
                .filter(row -> !row.time().isBefore(first) && !row.time().isAfter(last))
                .mapToLong(SimulatedRow::value)
                .sum();
    }
}
