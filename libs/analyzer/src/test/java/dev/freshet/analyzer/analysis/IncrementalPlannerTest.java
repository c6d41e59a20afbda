package dev.freshet.analyzer.analysis;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.createSchema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.demand.RandomQueryGenerator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Appends rows to the table a, and compares each incremental plan with a recomputation. */
class IncrementalPlannerTest {
    private static final Schema TIMED = createSchema("t TIMESTAMP", "k INTEGER", "v BIGINT");
    private static final Map<String, Schema> SCHEMAS =
            Map.of("a", TIMED, "b", TIMED, "d", TIMED, "names", createSchema("k INTEGER", "name VARCHAR"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        Append | SELECT t, v + 1 AS w FROM a WHERE k IN (SELECT k FROM b) ORDER BY t
        Append | WITH a AS (FROM a WHERE v > 0) FROM a LEFT JOIN (SELECT k, count(*) AS n FROM b GROUP BY k) USING (k)
        Append | FROM (FROM a UNION ALL BY NAME FROM b) JOIN names USING (k)
        Merge  | SELECT DISTINCT t::DATE AS t, k FROM a
        Merge  | SELECT count(*) AS n, max(t) AS newest FROM a
        Merge  | SELECT t::DATE AS t, name, sum(v) AS v, count(v) FILTER (v > 9) AS n FROM a JOIN names USING (k) GROUP BY ALL
        Merge  | SELECT t::DATE AS day, k, min(v) AS v, bool_or(v > 9) AS high FROM a GROUP BY day, 2
        Merge  | SELECT k, avg(v) AS mean, count(v) AS n FROM a GROUP BY k
        none   | SELECT k, avg(v) AS mean, count(*) AS n FROM a GROUP BY k
        none   | SELECT t::DATE AS t, sum(v) AS v FROM a GROUP BY t
        none   | SELECT k, sum(v) AS s, s + 1 AS more FROM a GROUP BY k
        none   | SELECT k, count(DISTINCT v) AS n FROM a GROUP BY k
        none   | SELECT k, sum(v) AS v FROM a GROUP BY k HAVING count(*) > 1
        none   | SELECT (SELECT sum(a.v)) AS v FROM a
        none   | SELECT b.t, a.v FROM b LEFT JOIN a USING (k)
        none   | SELECT x.t, y.v FROM a x JOIN a y USING (k)
        none   | SELECT k FROM a UNION ALL SELECT 1
        none   | WITH c AS (FROM a) FROM a WHERE v = (SELECT max(v) FROM c)
        """)
    void plansAppendOrMergeWhereExact(String kind, String sql) {
        assertThat(findVerifiedPlan(sql)
                        .map(plan -> plan.getClass().getSimpleName())
                        .orElse("none"))
                .isEqualTo(kind);
    }

    @Test
    void matchesRecomputationOnRandomQueries() {
        long planned = IntStream.range(
                        RandomQueryGenerator.FIRST_SEED,
                        RandomQueryGenerator.FIRST_SEED + 3 * RandomQueryGenerator.ROUNDS)
                .mapToObj(seed -> {
                    Random random = new Random(seed * 7919L);
                    return new RandomQueryGenerator(random, () -> random.nextBoolean() ? "a" : "b", query -> query)
                            .generateQuery();
                })
                .filter(sql -> IncrementalPlanner.findPlan(
                                VALIDATOR.validateDefinition(sql), TIMED, SCHEMAS, Set.of("a"), Map.of())
                        .isPresent())
                .filter(sql -> findVerifiedPlan(sql).isPresent())
                .count();
        assertThat(planned).isGreaterThan(RandomQueryGenerator.ROUNDS / 10);
    }

    private static Optional<IncrementalPlan> findVerifiedPlan(String sql) {
        ValidatedQuery query = VALIDATOR.validateDefinition(sql);
        try (SqlSession session = ENGINE.openSession()) {
            Schema result = Schema.EMPTY.evolve(OutputColumns.describe(session, query, SCHEMAS), Optional.empty());
            Optional<IncrementalPlan> planned =
                    IncrementalPlanner.findPlan(query, result, SCHEMAS, Set.of("a"), Map.of());
            planned.ifPresent(plan -> {
                String stored = bindTables(sql, table -> "n < 30");
                String partial = bindTables(
                        sql,
                        table -> table.equals("a") ? "n >= 30" : plan.sources().contains(table) ? "false" : "n < 30");
                String updated = plan instanceof IncrementalPlan.Merge merge
                        ? merge.mergeResults(stored, partial)
                        : "(" + stored + ") UNION ALL (" + partial + ")";
                assertThat(readRows(session, updated))
                        .as(sql)
                        .isEqualTo(readRows(session, bindTables(sql, table -> table.equals("a") ? "true" : "n < 30")));
            });
            return planned;
        }
    }

    private static String bindTables(String sql, UnaryOperator<String> condition) {
        Map<String, String> tables =
                new HashMap<>(Map.of("names", "SELECT range::INTEGER AS k, 'n' || range // 2 AS name FROM range(3)"));
        for (String table : List.of("a", "b")) {
            tables.put(
                    table,
                    "SELECT TIMESTAMP '2024-10-30' + to_hours(n * 7 % 13 * 6) AS t, (n % 4)::INTEGER AS k,"
                            + " nullif(n * 11 % 17, 3) AS v FROM range(45) r(n) WHERE " + condition.apply(table));
        }
        return Sql.withRelations(tables, sql);
    }

    private static List<String> readRows(SqlSession session, String query) {
        return session.queryList(
                "SELECT regexp_replace(answer::VARCHAR, '(\\.\\d{9})\\d+', '\\1', 'g') FROM (" + query
                        + ") answer ORDER BY 1",
                row -> row.getString(1));
    }
}
