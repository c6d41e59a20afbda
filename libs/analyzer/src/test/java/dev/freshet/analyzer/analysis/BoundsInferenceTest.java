package dev.freshet.analyzer.analysis;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.createSchema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundsInferenceTest {
    private static final Map<String, Schema> SCHEMAS = Map.of(
            "a", createSchema("t TIMESTAMP", "k INTEGER", "v BIGINT", "e TIMESTAMP", "tags VARCHAR[]"),
            "b", createSchema("T TIMESTAMP WITH TIME ZONE", "k INTEGER", "w BIGINT"),
            "d", createSchema("t DATE", "k INTEGER", "region VARCHAR"),
            "names", createSchema("k INTEGER", "name VARCHAR"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        a 0s 0s             | FROM a WHERE v > 0 OR k = 1 ORDER BY v
        a 0s 0s             | SELECT DISTINCT * EXCLUDE (t, k) REPLACE (t AS e) RENAME (v AS u), A.T FROM A
        a 0s 0s             | WITH a(x) AS (FROM a), c AS (SELECT x AS y, y AS t FROM a) FROM (FROM c)
        a 0s 0s             | SELECT unnest(tags) AS tag, unnest(string_split('a b', ' ')) AS word, t FROM a
        a 0s 0s             | SELECT t, tag FROM a, unnest(tags) u(tag)
        a 0s 2h             | SELECT time_bucket(INTERVAL 2 HOUR, t) AS t, sum(v) AS v FROM a GROUP BY ALL
        a 0s 5m             | SELECT k, time_bucket('5 minutes', t) AS t FROM a GROUP BY 1, 2 HAVING count(*) > 1
        a 0s 1h             | SELECT s AS t FROM (SELECT date_trunc('HOUR', t) AS s, count(*) FROM a GROUP BY s)
        a 0s 1d             | SELECT t::DATE AS t, k FROM a GROUP BY t::DATE, ROLLUP (k)
        a 0s 31d            | SELECT date_trunc('month', t) AS t FROM a
        a 1h 1h             | SELECT max(t) AS t FROM a GROUP BY date_trunc('hour', t)
        a 90m -90m          | SELECT t + INTERVAL '1 hour 30 minutes' AS t FROM a
        a -28d 31d          | SELECT t - INTERVAL 1 MONTH AS t FROM a
        b -3h 30h           | SELECT (t AT TIME ZONE 'America/New_York')::DATE AS t, sum(w) AS w FROM b GROUP BY 1
        a 0s 0s, b 0s 0s    | FROM a UNION ALL BY NAME FROM b
        a 0s 0s, b 0s 0s    | SELECT t FROM a EXCEPT SELECT t FROM b
        a 4h 0s             | SELECT t, avg(v) OVER (ORDER BY t RANGE INTERVAL 4 HOUR PRECEDING) AS v FROM a
        a 0s 4h             | SELECT t, avg(v) OVER w AS v FROM a WINDOW w AS (ORDER BY t DESC RANGE INTERVAL 4 HOUR PRECEDING)
        a 1d 0s             | SELECT t, sum(v) OVER (PARTITION BY t::DATE ORDER BY t ROWS 5 PRECEDING) AS v FROM a
        a 0s 0s             | FROM a QUALIFY row_number() OVER (PARTITION BY t, k ORDER BY v) = 1
        a 0s 0s             | SELECT DISTINCT ON (t, k) * FROM a ORDER BY v
        a 0s 1d             | PIVOT (SELECT k, v, t::DATE AS t FROM a) ON k IN (1, 2) USING sum(v) GROUP BY t
        a 0s 0s             | UNPIVOT (SELECT t, k, v FROM a) ON COLUMNS(* EXCLUDE (t))
        a 0s 0s, names all all | FROM a LEFT JOIN names USING (k)
        a 0s 1h, d 1d 1h    | SELECT date_trunc('hour', a.t) AS t, region FROM a JOIN d ON d.t = a.t::DATE GROUP BY ALL
        a 0s 0s, b 5m 1m    | SELECT a.t FROM a, b WHERE b.t BETWEEN a.t - INTERVAL 5 MINUTE AND a.t + INTERVAL 1 MINUTE
        a 0s 0s, b 5m 0s    | SELECT a.t FROM a LEFT JOIN b ON a.t - b.t BETWEEN INTERVAL 0 SECOND AND INTERVAL 5 MINUTE
        a 0s 0s, b 6m 6m    | SELECT a.t FROM a JOIN b ON abs(date_diff('minute', a.t, b.t)) <= 5
        a 0s 1d             | SELECT CASE WHEN k = 1 THEN t::DATE ELSE t END AS t FROM a
        a 0s 0s, b 0s 0s    | SELECT greatest(a.t, b.t) AS t FROM a FULL JOIN b ON a.t = b.t
        a 0s 0s, b 0s 0s    | FROM a FULL JOIN b USING (t, k)
        a 0s 0s, b 0s 0s    | FROM a NATURAL RIGHT JOIN b
        a 0s 0s, b 0s 0s    | SELECT coalesce(a.t, b.t) AS t FROM a FULL JOIN b ON a.t = b.t
        a 0s 0s, b 0s 0s    | SELECT b.t FROM a LEFT JOIN b ON a.t = b.t WHERE w > 0
        a 0s 0s, b 0s 0s    | FROM a ANTI JOIN b USING (t)
        a 0s 0s, b 0s 0s    | FROM a WHERE t NOT IN (SELECT t FROM b)
        a 0s 0s, b 1h 0s    | FROM a WHERE NOT EXISTS (FROM b WHERE t <= a.t AND t >= a.t - INTERVAL 1 HOUR)
        a 0s 0s, b 1h 0s    | FROM a, (SELECT w FROM b WHERE b.t BETWEEN a.t - INTERVAL 1 HOUR AND a.t ORDER BY w LIMIT 1)
        a 0s 0s, b 1h 0s    | SELECT a.t FROM a ASOF JOIN b ON a.k = b.k AND a.t >= b.t WHERE b.t >= a.t - INTERVAL 1 HOUR
        a 1h 0s             | SELECT e AS t FROM a WHERE e BETWEEN a.t AND a.t + INTERVAL 1 HOUR
        a 1h 0s             | SELECT s AS t FROM a, generate_series(a.t, a.t + INTERVAL 1 HOUR, INTERVAL 5 MINUTE) g(s)
        a 0s 1d, d 1d -1d   | SELECT a.t::DATE AS t FROM a LEFT JOIN d ON d.t = a.t::DATE - 1 GROUP BY ALL
        a 1d 1d             | WITH r AS (FROM a), g AS (SELECT t::DATE AS t, k FROM r GROUP BY ALL) SELECT g.t, count(x.v) FILTER (x.v > 0) AS n FROM g LEFT JOIN r x ON x.k IS NOT DISTINCT FROM g.k AND x.t::DATE BETWEEN g.t - 1 AND g.t GROUP BY ALL
        """)
    void infersReachOfEachSource(String reach, String sql) {
        List<TableSource> sources = inferBounds(sql);
        assertThat(describeReach(sources)).isEqualTo(reach);
        assertThat(sources).allMatch(source -> source.unboundedBy().isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        a all all           | LIMIT        | FROM a ORDER BY v LIMIT 10
        a all all           | DISTINCT ON  | SELECT DISTINCT ON (k) * FROM a ORDER BY t
        a all 0s            | ROWS frame   | SELECT t, sum(v) OVER (ORDER BY t ROWS 3 PRECEDING) AS v FROM a
        a all 0s            | lag()        | SELECT t, lag(v) OVER (PARTITION BY k ORDER BY t) AS v FROM a
        a all all           | avg()        | SELECT t, avg(v) OVER () AS v FROM a
        a all all           | ROLLUP       | SELECT t, sum(v) AS v FROM a GROUP BY ROLLUP (t)
        a all all           | max()        | SELECT max(t) AS t FROM a GROUP BY k
        a all all           | subquery     | FROM a WHERE v > (SELECT avg(v) FROM a)
        a all all           | strptime()   | SELECT strptime(strftime(t, '%Y-%m'), '%Y-%m') AS t FROM a
        a all all           | a.t          | SELECT e AS t FROM a WHERE e IS NOT NULL
        a all all           | a.t          | WITH a AS (SELECT e AS t FROM a WHERE e IS NOT NULL) FROM a
        a all all           | recursive    | WITH RECURSIVE r AS (SELECT t FROM a UNION SELECT t FROM r) FROM r
        a 0s 0s, b all all  | join         | SELECT a.t FROM a JOIN b ON a.t = b.t OR a.k = b.k
        a 0s 0s, b all 0s   | ASOF         | SELECT a.t FROM a ASOF LEFT JOIN b USING (k, t)
        a all all, b all all | NULL        | SELECT b.t FROM a LEFT JOIN b ON a.t = b.t
        """)
    void leavesUnprovenSideUnboundedAndNamesConstruct(String reach, String construct, String sql) {
        List<TableSource> sources = inferBounds(sql);
        assertThat(describeReach(sources)).isEqualTo(reach);
        assertThat(sources.get(sources.size() - 1).unboundedBy())
                .get()
                .asString()
                .contains(construct);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        date_trunc('hour', t)                                             | 2024-03-10T12:00:00Z
        date_trunc('week', t)                                             | 2024-03-04T00:00:00Z
        date_trunc('quarter', t)                                          | 2024-01-01T00:00:00Z
        time_bucket(INTERVAL 5 HOUR, t)                                   | 2024-03-10T08:00:00Z
        time_bucket(INTERVAL 1 DAY, t, INTERVAL 13 HOUR)                  | 2024-03-09T13:00:00Z
        time_bucket(INTERVAL 1 HOUR, t, TIMESTAMP '2020-01-01 00:45')     | 2024-03-10T11:45:00Z
        """)
    void lateRowAffectsOnlyItsBucket(String bucket, Instant start) {
        Instant late = Instant.parse("2024-03-10T12:34:56Z");
        Bounds bounds = inferBounds("SELECT " + bucket + " AS t, sum(v) AS v FROM a GROUP BY ALL")
                .get(0)
                .bounds();
        assertThat(bounds.getAffectedRanges(TimeRanges.of(TimeRange.closed(late, late))))
                .isEqualTo(TimeRanges.of(TimeRange.closed(start, start)));
    }

    @Test
    void fallsBackOnExponentiallyLargeQuery() {
        String steps = IntStream.range(0, 14)
                .mapToObj(i -> ", c" + (i + 1) + " AS (FROM c" + i + " UNION ALL FROM c" + i + ")")
                .collect(Collectors.joining());
        assertThat(BoundsInference.inferBounds(
                        VALIDATOR.validateDefinition("WITH c0 AS (FROM a)" + steps + " FROM c14"),
                        Optional.of("t"),
                        SCHEMAS))
                .containsExactly(new TableSource("a", Bounds.all(), Optional.of("a query too large to analyse")));
    }

    @Test
    void terminatesOnCyclicConstraints() {
        String sql = "SELECT a.t FROM a, b WHERE b.t > time_bucket(INTERVAL 7 MINUTE, a.t) + INTERVAL 1 HOUR"
                + " AND a.t > date_trunc('hour', b.t) + INTERVAL 2 HOUR AND a.t > b.t::DATE + 2";
        assertThat(inferBounds(sql))
                .allMatch(source -> source.bounds().toString().length() < 5_000);
    }

    @Test
    void keepsBoundsThroughManyOuterJoins() {
        String joins = IntStream.range(0, 12)
                .mapToObj(i -> " LEFT JOIN d d" + i + " ON d" + i + ".t = a.t::DATE AND d" + i + ".k = a.k")
                .collect(Collectors.joining());
        assertThat(describeReach(inferBounds("SELECT a.t FROM a" + joins))).isEqualTo("a 0s 0s, d 1d 0s");
    }

    private static List<TableSource> inferBounds(String sql) {
        ValidatedQuery query = VALIDATOR.validateDefinition(sql);
        try (SqlSession session = ENGINE.openSession()) {
            assertThat(OutputColumns.describe(session, query, SCHEMAS).keySet()).anyMatch("t"::equalsIgnoreCase);
        }
        return BoundsInference.inferBounds(query, Optional.of("t"), SCHEMAS);
    }

    private static String describeReach(List<TableSource> sources) {
        Function<Optional<Duration>, String> side =
                reach -> reach.map(Durations::format).orElse("all");
        return Sql.join(
                sources,
                source -> source.name() + " "
                        + side.apply(source.bounds().toShift().before()) + " "
                        + side.apply(source.bounds().toShift().after()));
    }
}
