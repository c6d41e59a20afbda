package dev.freshet.analyzer.emf;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.validation.AnalyzerFixtures;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmfRewriterTest {
    private static final String SALES =
            "SELECT * FROM (VALUES (1, 1, 10), (1, 1, 30), (1, 2, 5), (1, 2, 15), (2, 2, 7)) t(p, m, q)";

    private static List<List<@Nullable Long>> runQuery(String table, String sql, Object... parameters) {
        try (SqlSession session = ENGINE.openSession()) {
            return session.queryStream(
                    Sql.withRelations(
                            Map.of("s", table), VALIDATOR.validateQuery(sql).getSql()),
                    List.of(parameters),
                    result -> {
                        List<List<@Nullable Long>> rows = new ArrayList<>();
                        while (result.next()) {
                            List<@Nullable Long> row = new ArrayList<>();
                            for (int i = 1; i <= result.getColumns().size(); i++) {
                                row.add(result.getObject(i) instanceof Number number ? number.longValue() : null);
                            }
                            rows.add(row);
                        }
                        return rows;
                    });
        }
    }

    @Test
    void matchesReferenceInterpreterOnRandomQueries() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed * 7919L);
            IntFunction<@Nullable Long> value = limit -> random.nextInt(8) == 0 ? null : (long) random.nextInt(limit);
            List<EmfReferenceInterpreter.Row> rows = Stream.generate(
                            () -> new EmfReferenceInterpreter.Row(value.apply(3), value.apply(4), value.apply(9)))
                    .limit(1 + random.nextInt(40))
                    .toList();
            String table = "SELECT * FROM (VALUES "
                    + Sql.join(rows, row -> "(%s::INT, %s::INT, %s::INT)".formatted(row.p(), row.m(), row.q()))
                    + ") t(p, m, q)";
            EmfReferenceInterpreter query = new EmfReferenceInterpreter(random);

            assertThat(runQuery(table, query.sql()))
                    .as("seed %d: %s", seed, query.sql())
                    .containsExactlyInAnyOrderElementsOf(query.evaluate(rows));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT p, m, count(X.*) FROM s GROUP BY p, m ; X SUCH THAT X.p = p AND X.m = m - 1 AND X.q > avg(q) ORDER BY 1, 2; | [[1, 1, 0], [1, 2, 1], [2, 2, 0]]
            select P, sum(x.Q) from s group by all : X such /* é */ that X.q > 9 order by p | [[1, 55], [2, null]]
            SELECT m * 2 AS twice, sum(X.q) FROM s GROUP BY twice ; X SUCH THAT X.twice = twice - 2 ORDER BY twice | [[2, null], [4, 40]]
            SELECT m + 1, max(X.q) FROM s GROUP BY 1 ; X SUCH THAT X.m = m + 1 ORDER BY m + 1 | [[2, 15], [3, null]]
            SELECT m::BIGINT, count(X.*) FROM s GROUP BY m::BIGINT : X SUCH THAT X.q < 10 ORDER BY 1 | [[1, 0], [2, 2]]
            SELECT p, avg(q) AS mean, count(X.*) AS n FROM s GROUP BY p : X SUCH THAT X.q > mean HAVING n > 0 | [[1, 15, 1]]
            SELECT p, sum(X.q - min(q)) FROM s GROUP BY p : X SUCH THAT true ORDER BY count(X.*) | [[2, 0], [1, 40]]
            SELECT count(X.*) FROM s GROUP BY ALL ; X SUCH THAT X.q > avg(q) | [[2]]
            SELECT a.p, sum(X.w) FROM s a JOIN (SELECT 1 AS m, 3 AS w) b USING (m) GROUP BY a.p ; X SUCH THAT X.p = p | [[1, 6]]
            SELECT p, sum(count(X.*)) OVER (ORDER BY p) FROM s GROUP BY p ; X SUCH THAT X.p <> p ORDER BY p | [[1, 1], [2, 5]]
            WITH x AS (FROM s) SELECT max(n) FROM (SELECT count(Y.*) n FROM x GROUP BY p ; Y SUCH THAT Y.p > p) UNION ALL SELECT 9 | [[1], [9]]
            SELECT p, count(X.*) FROM s GROUP BY p : X SUCH THAT X.m IN (SELECT min(m) FROM s) ORDER BY p | [[1, 2], [2, 0]]
            SELECT length('; X such that') | [[13]]
            """)
    void combinesWithOtherSqlClauses(String sql, String expected) {
        assertThat(runQuery(SALES, sql)).hasToString(expected);
    }

    @Test
    void keepsParametersInTheirWrittenOrder() {
        assertThat(runQuery(
                        SALES, "SELECT count(X.*) + ? FROM s WHERE p = ? GROUP BY p ; X SUCH THAT X.q > ?", 100, 1, 12))
                .hasToString("[[102]]");
    }

    @Test
    void namesColumnsAsTheyAreWrittenAndNeedsNoJoinForAFilter() {
        ValidatedQuery query = VALIDATOR.validateDefinition(
                "SELECT p, sum(X.q), count(X.*) AS n FROM s GROUP BY p : X SUCH THAT X.m = 1");

        try (SqlSession session = ENGINE.openSession()) {
            assertThat(OutputColumns.describe(
                                    session,
                                    query,
                                    Map.of("s", AnalyzerFixtures.createSchema("p INT", "m INT", "q INT")))
                            .keySet())
                    .containsExactly("p", "sum(X.q)", "n");
        }
        assertThat(query.getSql()).doesNotContain("JOIN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT p, X.q FROM s GROUP BY p ; X SUCH THAT X.p = p | such as min(X.q). (line 1, column 11)
            SELECT p FROM s GROUP BY p ; X, Y SUCH THAT X.q > avg(Y.q), Y.p = p | X cannot depend on avg(Y.q)
            SELECT p FROM s GROUP BY p ; X SUCH THAT X.q > avg(X.q) | X cannot depend on avg(X.q)
            SELECT p FROM s GROUP BY p ; X, Y SUCH THAT X.p = p, Y.q > X.q | cannot be compared with X.q
            SELECT sum(X.q + Y.q) FROM s GROUP BY p ; X, Y SUCH THAT X.p = p, Y.p < p | cannot be compared with X.q
            SELECT p FROM s GROUP BY p ; X, Y SUCH THAT X.p = p | it has 1 for 2
            SELECT p FROM s GROUP BY p ; X, x SUCH THAT X.p = p, X.p < p | declared twice
            SELECT p FROM s GROUP BY p : X SUCH THAT q > 1 | For a row's value write X.q
            SELECT * FROM s GROUP BY p ; X SUCH THAT X.p = p | must list its columns
            SELECT p FROM s GROUP BY ROLLUP (p) ; X SUCH THAT X.p = p | ROLLUP
            SELECT p FROM s ORDER BY p ; X SUCH THAT X.p = p | right after the columns of a GROUP BY
            SELECT p FROM s GROUP BY p ; X SUCH THAT X.q > random() | random() is not allowed here: its value changes from one run to the next. (line 1, column 48)
            SELECT p FROM read_csv('a') GROUP BY p ; X SUCH THAT X.p = p | read_csv() is not allowed
            """)
    void reportsCauseOfInvalidQuery(String sql, String cause) {
        assertThatThrownBy(() -> VALIDATOR.validateDefinition(sql)).hasMessageContaining(cause);
    }
}
