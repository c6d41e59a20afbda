package dev.freshet.analyzer.prune;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.directory.DataObject;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each table has an object for each of the days 1 to 6 of a month. */
class ObjectPrunerTest {
    private static final Instant NOW = Instant.parse("2025-01-06T12:00:00Z");
    private static ParquetTableFixture tables;

    @BeforeAll
    static void createTables(@TempDir Path directory) {
        tables = new ParquetTableFixture(directory);
        for (String table : List.of("a", "b")) {
            for (int day = 1; day <= 6; day++) {
                // On day 2 one row ends four days late, whatever correlation the table declares.
                tables.addObject(table, ParquetTableFixture.SCHEMA.columns(), """
                        SELECT make_timestamp(2025, 1, d, range, 0, 0) AS t, d AS k, 10 * d + range %% 10 AS v,
                            t + if(d = 2 AND range = 23, INTERVAL 4 DAY, INTERVAL 20 MINUTE) AS e, t::DATE AS day,
                            if(d = 4 AND range = 0, NULL, 'r' || d || '-' || range) AS s, d / 2 AS x, x AS f, x AS n, d = 5 AS up
                        FROM range(24), (SELECT %d AS d)""".formatted(day));
            }
        }
    }

    @AfterAll
    static void closeTables() {
        tables.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        a 123456     | FROM a WHERE v % 2 = 0 OR t < '2025-01-02'
        a 3          | FROM a WHERE t >= '2025-01-03' AND t < TIMESTAMP '2025-01-04 00:00:00'
        a 3          | FROM a WHERE t BETWEEN '2025-01-03T10:00:00Z' AND '2025-01-03T11:00:00Z' ORDER BY v LIMIT 1
        a 15         | FROM a WHERE t::DATE IN ('2025-01-01', DATE '2025-01-05')
        a 345        | FROM a WHERE time_bucket(INTERVAL 3 DAY, t) = '2025-01-03'
        a 56         | FROM a WHERE t > now() - INTERVAL 1 DAY
        a 5          | FROM a WHERE date_trunc('day', t) = current_date - 1
        a 6          | WITH p AS (SELECT date_trunc('day', now()) AS since) FROM a, p WHERE t >= since
        a 2          | WITH c AS (SELECT t::DATE AS d, sum(v) FROM a GROUP BY ALL) FROM c WHERE d = '2025-01-02'
        a 34         | SELECT t, sum(v) OVER (ORDER BY t RANGE INTERVAL 1 HOUR PRECEDING) FROM a QUALIFY t::DATE = '2025-01-04'
        a 123456     | FROM (FROM a ORDER BY v LIMIT 30) WHERE t >= '2025-01-06'
        a 26         | FROM a WHERE e BETWEEN '2025-01-06 22:30' AND '2025-01-07'
        a 6          | FROM a WHERE v > 59
        a 123456     | FROM (SELECT coalesce(e, now()) AS e, count(*) FROM a GROUP BY ROLLUP (1)) WHERE e IS NULL
        a            | FROM a WHERE extract(year FROM t) < 2025 OR year(e) = 2026
        a 16         | FROM a WHERE NOT (k BETWEEN 2 AND 5)
        a 25         | FROM a WHERE s LIKE 'r2-%' OR up
        a 13         | FROM a WHERE s IN ('r1-3', 'r3-3')
        a 4          | FROM a WHERE s IS NULL
        a 3          | FROM a WHERE x > 1.2 AND n < 1.7 AND f = 1.5
        a            | SELECT count(*) FROM a WHERE k = 7
        a 3, b 3     | FROM a JOIN b USING (t) WHERE a.day = '2025-01-03'
        a 3, b 23    | FROM a LEFT JOIN b ON b.t BETWEEN a.t - INTERVAL 1 HOUR AND a.t WHERE a.t::DATE = '2025-01-03'
        a 4, b 4     | FROM a JOIN b ON a.t = b.t WHERE a.s = 'r4-4'
        a 2, b 2     | FROM a JOIN b ON a.k = b.k WHERE a.k = 2
        a 123456, b 2 | FROM a LEFT JOIN b ON a.v = b.v AND b.k = 2
        a 1, b 1     | FROM a WHERE k = 1 AND t IN (SELECT t FROM b)
        a 6, b 6     | FROM (FROM a UNION ALL FROM b) WHERE t >= '2025-01-06'
        """)
    void selectsOnlyObjectsThatMayMatch(String days, String sql) {
        assertThat(describeDaysRead(sql, List.of())).isEqualTo(days);
    }

    @Test
    void prunesByParameters() {
        assertThat(describeDaysRead(
                        "FROM a WHERE t >= ? AND t < ?::TIMESTAMP", List.of("2025-01-02", "2025-01-04T00:00:00Z")))
                .isEqualTo("a 23");
        assertThat(describeDaysRead("FROM a WHERE s = $2 OR k = $1", List.of(1L, "r5-0")))
                .isEqualTo("a 15");
        assertThat(describeDaysRead("FROM a WHERE t > now() - INTERVAL (?) HOUR", List.of(3L)))
                .isEqualTo("a 6");
        assertThat(describeDaysRead("FROM a WHERE t > now() - ?::INTERVAL", List.of("2 days")))
                .isEqualTo("a 456");
    }

    @Test
    void prunesThroughLongLists() {
        assertThat(describeDaysRead("FROM a WHERE v IN (" + repeatFormat(5_000, ", ", "6%1$d") + ")", List.of()))
                .isEqualTo("a 6");
        assertThat(describeDaysRead(
                        "FROM a WHERE t IN (" + repeatFormat(2_000, ", ", "'2025-01-02 01:00:00.%1$d'") + ")",
                        List.of()))
                .isEqualTo("a 2");
        assertThat(describeDaysRead("FROM a WHERE " + repeatFormat(200, " OR ", "s = 'r3-1%1$d'"), List.of()))
                .isEqualTo("a 3");
    }

    @Test
    void readsEverythingForAQueryThatIsTooDeepToAnalyse() {
        for (String sql : List.of(
                "WITH c0 AS (FROM a WHERE k = 1), " + repeatFormat(2_000, ", ", "c%2$d AS (FROM c%1$d)")
                        + " FROM c2000",
                "WITH c0 AS (FROM a WHERE k = 1), "
                        + repeatFormat(20, ", ", "c%2$d AS (FROM a FULL JOIN c%1$d USING (t))") + " FROM c20",
                "SELECT t AS c0, " + repeatFormat(2_000, ", ", "c%1$d::DATE AS c%2$d")
                        + " FROM a WHERE c2000 > '2025-01-05'")) {
            assertThat(describeDaysRead(sql, List.of())).isEqualTo("a 123456");
        }
    }

    @Test
    void prunesThroughFiftySteps() {
        String steps =
                repeatFormat(50, ", ", "c%2$d AS (SELECT t, k, sum(v) AS v FROM c%1$d WHERE v > 0 GROUP BY ALL)");
        assertThat(describeDaysRead("WITH c0 AS (FROM a), " + steps + " FROM c50 WHERE k = 2", List.of()))
                .isEqualTo("a 2");
    }

    @Test
    void findsRowsThatViolateCorrelation() {
        String violation = CorrelationConditions.formatViolation(
                "t", "e", new Definition.Correlation(Duration.ofMinutes(1), Duration.ofMinutes(30)));
        try (SqlSession session = ENGINE.openSession()) {
            assertThat(session.queryList(
                            "SELECT m FROM (SELECT m, DATE '2025-01-01' AS t, t + to_minutes(m) AS e"
                                    + " FROM unnest([-2, -1, 30, 31, NULL]) u(m)) WHERE " + violation,
                            row -> row.getInt(1)))
                    .containsExactly(-2, 31);
        }
    }

    /** Fills the format with each number from 0 and the one after it. */
    private static String repeatFormat(int count, String separator, String format) {
        return IntStream.range(0, count)
                .mapToObj(i -> format.formatted(i, i + 1))
                .collect(Collectors.joining(separator));
    }

    private static String describeDaysRead(String sql, List<?> parameters) {
        Map<String, List<DataObject>> selected =
                new TreeMap<>(tables.listPrunedObjects(VALIDATOR.validateQuery(sql), parameters, NOW));
        return Sql.join(
                selected.entrySet(),
                table -> (table.getKey() + " "
                                + table.getValue().stream()
                                        .map(object -> Integer.toString(object.range()
                                                .start()
                                                .atOffset(ZoneOffset.UTC)
                                                .getDayOfMonth()))
                                        .collect(Collectors.joining()))
                        .strip());
    }
}
