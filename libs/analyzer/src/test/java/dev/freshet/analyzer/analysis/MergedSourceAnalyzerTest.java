package dev.freshet.analyzer.analysis;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.createSchema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Merges rows into the aggregate m, and compares each plan for a query over m with a recomputation. */
class MergedSourceAnalyzerTest {
    private static final String SOURCE = "SELECT k, g, sum(v) AS total, max(v) AS high, min(v) AS low, count(v) AS n,"
            + " sum(v / 3) AS thirds FROM a GROUP BY ALL";
    private static final Map<String, Schema> SCHEMAS = Map.of(
            "m",
                    createSchema(
                            "k BIGINT",
                            "g BIGINT",
                            "total HUGEINT",
                            "high BIGINT",
                            "low BIGINT",
                            "n BIGINT",
                            "thirds DOUBLE"),
            "names", createSchema("k BIGINT", "name VARCHAR"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true  | SELECT name, sum(total) AS total, max(high) AS high, min(m.low) AS low FROM m JOIN names USING (k) GROUP BY ALL
            true  | SELECT count(*) AS groups, sum(n) AS n, max(n) AS most, sum(8 * (high - low)) FILTER (g > 0) AS bits FROM m
            true  | SELECT DISTINCT k FROM m WHERE g < 3
            false | SELECT k, total FROM m
            false | SELECT k FROM m
            false | SELECT DISTINCT n FROM m
            false | SELECT k, max(total) AS most FROM m GROUP BY k
            false | SELECT k, min(high) AS least FROM m GROUP BY k
            false | SELECT k, sum(thirds) AS thirds FROM m GROUP BY k
            false | SELECT k, sum(nullif(n, 2)) AS n FROM m GROUP BY k
            false | SELECT k, count(*) AS groups FROM m WHERE total > 0 GROUP BY k
            false | SELECT k, max(high) FILTER (n = 1) AS high FROM m GROUP BY k
            false | SELECT c, count(*) AS groups FROM m AS renamed(a, b, c) GROUP BY c
            false | SELECT m::VARCHAR AS whole, count(*) AS groups FROM m GROUP BY ALL
            false | SELECT max(x) AS most FROM (SELECT total AS x FROM m)
            """)
    void plansMergeOverMergedSourceWhereExact(boolean planned, String sql) {
        assertThat(hasVerifiedPlan(sql, 1)).isEqualTo(planned);
    }

    @Test
    void matchesRecomputationOnRandomAggregates() {
        long planned = IntStream.range(0, 400)
                .filter(seed -> hasVerifiedPlan(generateAggregate(new Random(seed * 7919L)), seed))
                .count();

        assertThat(planned).isBetween(30L, 300L);
    }

    private static String generateAggregate(Random random) {
        Function<String, String> any = words -> {
            String[] choices = words.split(";", -1);
            return choices[random.nextInt(choices.length)];
        };
        Supplier<String> measure = () -> any.apply("sum;sum;count;max;min") + "("
                + any.apply("total;high;low;n;g;-high;total + n;n % 2;nullif(n, 2);CASE WHEN high < 5 THEN 1 END") + ")"
                + any.apply(";;; FILTER (g = 1); FILTER (n = 1)");
        return "SELECT " + any.apply("k;k;g % 2;name;1;n") + " AS key, " + measure.get() + " AS one FROM m "
                + any.apply("JOIN;LEFT JOIN") + " names USING (k) WHERE " + any.apply("true;true;g > 0;low > 0")
                + " GROUP BY ALL";
    }

    /** Fails if the plan gives other rows than the query. */
    private static boolean hasVerifiedPlan(String sql, int seed) {
        ValidatedQuery query = VALIDATOR.validateDefinition(sql);
        try (SqlSession session = ENGINE.openSession()) {
            Schema result = Schema.EMPTY.evolve(OutputColumns.describe(session, query, SCHEMAS), Optional.empty());
            Optional<IncrementalPlan> plan = IncrementalPlanner.findPlan(
                    query, result, SCHEMAS, Set.of("m"), Map.of("m", VALIDATOR.validateDefinition(SOURCE)));
            if (plan.isPresent()) {
                IncrementalPlan.Merge merge = (IncrementalPlan.Merge) plan.get();
                String before = buildSource(seed, 25);
                String after = buildSource(seed, 45);
                String updated = merge.mergeResults(
                        bindTables(sql, before),
                        merge.subtractSuperseded(
                                bindTables(sql, after + " EXCEPT " + before),
                                bindTables(sql, before + " EXCEPT " + after)));
                assertThat(readRows(session, updated)).as(sql).isEqualTo(readRows(session, bindTables(sql, after)));
            }
            return plan.isPresent();
        }
    }

    private static String buildSource(int seed, int rows) {
        String polls = "SELECT (hash(i, %1$d) %% 4)::BIGINT AS k, (hash(%1$d, i, 1) %% 5)::BIGINT AS g,"
                + " CASE WHEN i %% 3 > 0 THEN (hash(i, i, %1$d) %% 21)::BIGINT - 10 END AS v FROM range(%2$d) r(i)";
        return "(" + Sql.withRelations(Map.of("a", polls.formatted(seed, rows)), SOURCE) + ")";
    }

    private static String bindTables(String sql, String source) {
        return Sql.withRelations(
                Map.of("m", source, "names", "SELECT range AS k, 'n' || range // 2 AS name FROM range(3)"), sql);
    }

    private static List<String> readRows(SqlSession session, String query) {
        return session.queryList(
                "SELECT answer::VARCHAR FROM (" + query + ") answer ORDER BY 1", row -> row.getString(1));
    }
}
