package dev.freshet.propagator;

import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Composes random queries from operators that each map relations of the columns {@code (t, k, v)} to such a relation. Every
 * query has one possible result: rows that tie in an ORDER BY are equal, or are peers in a RANGE frame.
 */
final class RandomKeyedQueries {
    /** In a template, A and B stand for inputs. */
    static final List<String> OPERATORS = List.of(
            "SELECT t, k, v + 1 AS v FROM A WHERE v % 3 <> 0 OR v IS NULL",
            "SELECT t, k, unnest([v, 2]) AS v FROM A",
            "FROM A UNION ALL FROM B",
            "FROM A UNION FROM B",
            "FROM A EXCEPT ALL FROM B",
            "SELECT TIMESTAMP '2025-01-01' AS t, * FROM (SELECT k, v FROM A INTERSECT SELECT k, v FROM B)",
            "SELECT DISTINCT date_trunc('day', t) AS t, k, v % 3 AS v FROM A",
            "SELECT date_trunc('day', t) AS t, k, sum(v) AS v FROM A GROUP BY ALL",
            "SELECT min(t) AS t, k, count(v) + count(*) FILTER (v > 4) AS v FROM A GROUP BY k HAVING count(*) > 1",
            "SELECT max(t) AS t, k, max(v) - min(v) AS v FROM A GROUP BY k",
            "SELECT max(t) AS t, NULL::VARCHAR AS k, sum(v) FILTER (v > 7) AS v FROM A",
            "SELECT arg_max(t, (v, t)) AS t, k, arg_min(v, (t, v)) AS v FROM A WHERE v IS NOT NULL AND t IS NOT NULL GROUP BY k",
            "SELECT first(t ORDER BY t DESC) AS t, k, last(v ORDER BY v NULLS FIRST) AS v FROM A GROUP BY k",
            "SELECT min(t) AS t, k, floor(avg(v) * 16) + floor(sum(v / 4)) AS v FROM A GROUP BY k",
            "SELECT min(t) AS t, k, floor(var_samp(v % 10) + 0.0001234) + floor(stddev_pop(v % 10) + 0.0001234) AS v FROM A GROUP BY k",
            "SELECT min(t) AS t, k, count_if(v > 8) + bool_or(v > 5)::INT + bit_or(v) AS v FROM A GROUP BY k",
            "SELECT date_trunc('day', t) AS t, 'a' AS k, count(DISTINCT v) AS v FROM A GROUP BY 1",
            "SELECT max(t) AS t, k, count(DISTINCT t) + sum(DISTINCT v) FILTER (v > 2) + count(*) AS v FROM A GROUP BY k",
            "SELECT min(t) AS t, k, median(v) * 2 AS v FROM A GROUP BY k",
            "SELECT min(t) AS t, lower(k) AS k, count(lower(k)) + 10 * count(DISTINCT v) AS v FROM A GROUP BY lower(k)",
            "SELECT min(t) AS t, k, floor(avg((v * 100)::DECIMAL(38, 18)) + 0.0001234) AS v FROM A GROUP BY k",
            // The engine gives the 128-bit integers 0 and -1 one hash. Adjacent templates run with and without expiry.
            "SELECT t, k, sum(v) OVER (PARTITION BY -(v % 2)::HUGEINT ORDER BY t) AS v FROM A",
            "SELECT t, k, count(*) OVER w + lead(v) OVER w AS v FROM A WINDOW w AS (PARTITION BY -(v % 2)::HUGEINT ORDER BY t, v, k)",
            "FROM A QUALIFY row_number() OVER (PARTITION BY k ORDER BY t DESC, v) = 1",
            "SELECT t, k, n AS v FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY v) AS n FROM A) WHERE n <= 3",
            "FROM A QUALIFY dense_rank() OVER (PARTITION BY v % 2 ORDER BY t) < 3",
            "SELECT DISTINCT ON (v) * FROM A ORDER BY v, t, k",
            "FROM A ORDER BY v DESC, t, k LIMIT 7 OFFSET 1",
            "SELECT t, k, v - lag(v) OVER (PARTITION BY k ORDER BY t, v) AS v FROM A",
            "SELECT t, k, lead(v, 2, 0) OVER w + lag(v) OVER w AS v FROM A WINDOW w AS (PARTITION BY k ORDER BY t DESC, v)",
            "SELECT t, k, sum(v) OVER (PARTITION BY k ORDER BY t) AS v FROM A",
            "SELECT t, k, sum(v) OVER (w ROWS UNBOUNDED PRECEDING) + lead(v) OVER w AS v FROM A WINDOW w AS (ORDER BY t, v, k)",
            "SELECT t, k, rank() OVER w + 3 * dense_rank() OVER w + count(v) OVER w AS v FROM A WINDOW w AS (PARTITION BY k ORDER BY t)",
            "SELECT t, k, row_number() OVER (PARTITION BY k ORDER BY v NULLS FIRST, t) AS v FROM A",
            "SELECT t, k, floor(avg(v) OVER w * 16) + max(v) OVER w - min(v) OVER w AS v FROM A WINDOW w AS (PARTITION BY k ORDER BY t)",
            "SELECT t, k, last_value(v IGNORE NULLS) OVER w + coalesce(first_value(v) OVER w, 20) AS v FROM A WINDOW w AS (PARTITION BY k ORDER BY t, v)",
            "SELECT t, k, sum(v) OVER (PARTITION BY k ORDER BY t, v ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS v FROM A",
            "SELECT t, k, count(*) OVER (PARTITION BY k) + max(v) OVER (PARTITION BY v % 2 ORDER BY t RANGE INTERVAL 9 HOUR PRECEDING) AS v FROM A",
            "SELECT a.t, b.k, a.v + b.v AS v FROM A a JOIN B b ON a.k = b.k AND a.v = b.v",
            "SELECT b.t, a.k, a.v FROM A a, B b WHERE a.t = b.t AND a.v < b.v",
            "SELECT a.t, a.k, b.v FROM A a LEFT JOIN B b ON a.k = b.k AND a.t = b.t AND b.v > 2",
            "SELECT a.t, b.k, b.v FROM A a RIGHT JOIN B b ON a.k IS NOT DISTINCT FROM b.k AND a.v::INT = b.v + 1",
            "SELECT t, coalesce(a.k, b.k) AS k, a.v - b.v AS v FROM A a FULL JOIN B b USING (t)",
            "SELECT a.t, a.k, b.v FROM A a ASOF LEFT JOIN (SELECT t, k, max(v) AS v FROM B GROUP BY ALL) b ON a.k = b.k AND a.t >= b.t",
            "SELECT b.t, a.k, a.v FROM A a ASOF JOIN B b ON a.k = b.k AND a.t < b.t",
            "FROM A a WHERE EXISTS (FROM B b WHERE b.k = a.k AND b.v = a.v)",
            "FROM A a WHERE NOT EXISTS (FROM B b WHERE b.t = a.t AND b.v > a.v)",
            "FROM A WHERE v IN (SELECT v FROM B WHERE k = 'a') OR k NOT IN (SELECT k FROM B WHERE v = 9)",
            "FROM A WHERE v > (SELECT avg(v) FROM B)",
            "SELECT t, k, (SELECT count(*) FROM B b WHERE b.k = a.k AND b.v = a.v) AS v FROM A a");

    private static final Pattern INPUT = Pattern.compile("\\b[AB]\\b");

    private final Random random;
    private final List<String> tables;

    RandomKeyedQueries(Random random, List<String> tables) {
        this.random = random;
        this.tables = tables;
    }

    /** The operator {@code template} over inputs of at most {@code depth} further operators each. */
    String generate(String template, int depth) {
        String query = INPUT.matcher(template).replaceAll(input -> Matcher.quoteReplacement(generateInput(depth)));
        return "SELECT t, k, v::BIGINT AS v FROM (" + query + ")";
    }

    String generate(int depth) {
        return generate(OPERATORS.get(random.nextInt(OPERATORS.size())), depth);
    }

    private String generateInput(int depth) {
        return depth == 0 || random.nextInt(4) == 0
                ? tables.get(random.nextInt(tables.size()))
                : "(" + generate(depth - 1) + ")";
    }
}
