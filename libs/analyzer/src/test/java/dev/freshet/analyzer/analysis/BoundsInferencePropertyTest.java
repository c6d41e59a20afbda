package dev.freshet.analyzer.analysis;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.createSchema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.demand.RandomQueryGenerator;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the results of random queries up to date through their inferred bounds alone, on the real engine. */
class BoundsInferencePropertyTest {
    private static final int STEPS = 3;
    private static final Map<String, Schema> SCHEMAS = new TreeMap<>(Map.of(
            "a", createSchema("t TIMESTAMP", "k INTEGER", "v BIGINT"),
            "b", createSchema("t TIMESTAMP WITH TIME ZONE", "k INTEGER", "v BIGINT"),
            "d", createSchema("t DATE", "k INTEGER", "v BIGINT")));

    /** A source row that exists from step {@code from} until step {@code until}. */
    private record SourceRow(String table, Instant time, int k, int v, int from, int until) {}

    private record ResultRow(Optional<Instant> time, String values) {}

    @Test
    void matchesRecomputationUnderRandomInsertsAndDeletes() {
        List<String> failures = new ArrayList<>();
        int boundedCount = 0;
        for (int seed = RandomQueryGenerator.FIRST_SEED;
                seed < RandomQueryGenerator.FIRST_SEED + RandomQueryGenerator.ROUNDS;
                seed++) {
            Random random = new Random(seed * 7919L);
            List<String> names = List.copyOf(SCHEMAS.keySet());
            String sql = new RandomQueryGenerator(random, () -> names.get(random.nextInt(names.size())), query -> query)
                    .generateQuery();
            List<TableSource> sources =
                    BoundsInference.inferBounds(VALIDATOR.validateDefinition(sql), Optional.of("t"), SCHEMAS);
            try {
                if (sources.stream().anyMatch(source -> !source.bounds().equals(Bounds.all()))) {
                    if (!matchesRecomputation(sql, sources, random)) {
                        failures.add("seed " + seed + ": " + sql + " with " + sources);
                    }
                    boundedCount++;
                }
            } catch (FreshetException e) {
                // The engine cannot run every nesting of correlated subqueries.
                assertThat(e.code()).as("%s: %s", sql, e.getMessage()).isEqualTo(ErrorCode.INVALID_SQL);
            }
        }
        assertThat(failures).isEmpty();
        assertThat(boundedCount).as("queries that ran with bounds").isGreaterThan(RandomQueryGenerator.ROUNDS / 3);
    }

    @Test
    void failsWhenABoundIsNarrowedByAMicrosecond() {
        String sql = "SELECT x.t, x.k, y.v FROM a x LEFT JOIN b y ON y.t BETWEEN x.t - INTERVAL 6 HOUR AND x.t";
        List<TableSource> inferred =
                BoundsInference.inferBounds(VALIDATOR.validateDefinition(sql), Optional.of("t"), SCHEMAS);
        Bounds narrow = Bounds.around(Duration.ofHours(6).minus(Times.TICK), Duration.ZERO);
        List<TableSource> narrowed = List.of(inferred.get(0), new TableSource("b", narrow, Optional.empty()));

        assertThat(IntStream.range(0, 8)).allMatch(seed -> matchesRecomputation(sql, inferred, new Random(seed)));
        assertThat(IntStream.range(0, 8)).anyMatch(seed -> !matchesRecomputation(sql, narrowed, new Random(seed)));
    }

    private static boolean matchesRecomputation(String sql, List<TableSource> sources, Random random) {
        List<SourceRow> sourceRows = generateRows(random);
        TimePartitioning grid =
                TimePartitioning.of(List.of(Times.TICK, Times.TICK, Duration.ofHours(1), Duration.ofDays(1))
                        .get(random.nextInt(4)));
        try (SqlSession session = ENGINE.openSession()) {
            session.execute("CREATE TEMP TABLE fed AS FROM (VALUES "
                    + Sql.join(
                            sourceRows,
                            row -> "(" + Sql.quoteString(row.table()) + ", " + Sql.formatTimestamp(row.time()) + ", "
                                    + row.k() + ", " + row.v() + ", " + row.from() + ", " + row.until() + ")")
                    + ") v(name, t, k, v, came, went)");
            List<ResultRow> stored = runQuery(session, sql, 0, sources, source -> TimeRanges.ALL);
            for (int step = 1; step <= STEPS; step++) {
                TimeRanges stale = grid.roundOutward(findAffectedRanges(sources, sourceRows, step));
                if (!stale.isEmpty()) {
                    // Rows with no time belong to no range, so every update must see exactly the real ones.
                    Predicate<ResultRow> updated =
                            row -> row.time().map(stale::contains).orElse(true);
                    stored = Stream.concat(
                                    stored.stream().filter(updated.negate()),
                                    runQuery(
                                                    session,
                                                    sql,
                                                    step,
                                                    sources,
                                                    source -> source.bounds().getSourceRanges(stale))
                                            .stream()
                                            .filter(updated))
                            .toList();
                }
            }
            return countOccurrences(stored)
                    .equals(countOccurrences(runQuery(session, sql, STEPS, sources, source -> TimeRanges.ALL)));
        }
    }

    /** Most rows are there from the start, so that an update leaves most of the result alone. */
    private static List<SourceRow> generateRows(Random random) {
        List<SourceRow> sourceRows = new ArrayList<>();
        for (String table : SCHEMAS.keySet()) {
            for (int i = 0; i < 30; i++) {
                Instant time = RandomQueryGenerator.generateTime(random);
                int from = i < 4 ? 1 + random.nextInt(STEPS) : 0;
                int until = i >= 4 && i < 7 ? 1 + random.nextInt(STEPS) : STEPS + 1;
                sourceRows.add(new SourceRow(
                        table,
                        table.equals("d") ? time.truncatedTo(ChronoUnit.DAYS) : time,
                        random.nextInt(3),
                        random.nextInt(100),
                        from,
                        until));
            }
        }
        return sourceRows;
    }

    private static TimeRanges findAffectedRanges(List<TableSource> sources, List<SourceRow> sourceRows, int step) {
        return TimeRanges.unionOf(sources.stream()
                .flatMap(source -> sourceRows.stream()
                        .filter(row -> row.table().equals(source.name()) && (row.from() == step || row.until() == step))
                        .map(row -> source.bounds()
                                .getAffectedRanges(TimeRanges.of(TimeRange.closed(row.time(), row.time()))))));
    }

    private static List<ResultRow> runQuery(
            SqlSession session,
            String sql,
            int step,
            List<TableSource> sources,
            Function<TableSource, TimeRanges> read) {
        Map<String, String> tables = new LinkedHashMap<>();
        for (TableSource source : sources) {
            String type =
                    SCHEMAS.get(source.name()).findTimeColumn().orElseThrow().type();
            tables.put(
                    source.name(),
                    "SELECT t::" + type + " AS t, k, v::BIGINT AS v FROM fed WHERE name = "
                            + Sql.quoteString(source.name())
                            + " AND came <= " + step + " AND went > " + step + " AND "
                            + Sql.formatRangeCondition("fed.t", read.apply(source)));
        }
        return session.queryList(
                "SELECT epoch_us(t), [k, v]::VARCHAR FROM (" + Sql.withRelations(tables, sql) + ")",
                row -> new ResultRow(
                        Optional.ofNullable((Long) row.getObject(1)).map(Times::ofMicros), row.getString(2)));
    }

    private static Map<ResultRow, Long> countOccurrences(List<ResultRow> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }
}
