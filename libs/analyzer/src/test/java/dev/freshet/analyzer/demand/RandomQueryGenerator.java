package dev.freshet.analyzer.demand;

import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Generates queries with the columns t (a time), k and v by composing smaller ones with those columns. Each is
 * deterministic: where order matters, only equal rows tie.
 */
public final class RandomQueryGenerator {
    /** The rounds of each property test; raise it with {@code -Dfreshet.rounds} to search for longer. */
    public static final int ROUNDS = Integer.getInteger("freshet.rounds", 120);

    public static final int FIRST_SEED = Integer.getInteger("freshet.seed", 0);

    /** The days that follow hold the end of a month, and the end of summer time in Berlin and in New York. */
    private static final Instant START = Instant.parse("2024-10-26T00:00:00Z");

    private static final Pattern PLACEHOLDER = Pattern.compile("<(\\w+)(?::([\\w.]+))?>");

    private static final Map<String, List<String>> GRAMMAR = Map.of(
            "query", splitLines("""
                SELECT <time:t> AS t, k, v FROM <table>
                SELECT * REPLACE (<time:t> AS t) FROM <table> WHERE v % 3 > 0
                SELECT DISTINCT u AS t, k, k AS v FROM (SELECT <time:t> AS w, <time:w> AS u, * EXCLUDE (t) FROM <table>)
                SELECT t, k, v FROM (SELECT <time:t> AS t, x.t AS u, k, v FROM <table> x) WHERE <band:t> OR k = 1
                SELECT <time:t> AS t, k, sum(v) AS v FROM <table> GROUP BY <groups>
                SELECT <time:t> AS t, k, count(*) AS v FROM <table> GROUP BY t, k HAVING t IS NOT NULL
                SELECT <pick>(t) AS t, min(k) AS k, sum(v) AS v FROM <table> GROUP BY <time:t>
                SELECT max(t) FILTER (k = 1) AS t, 1 AS k, sum(v) AS v FROM <table> GROUP BY <time:t>
                SELECT coalesce(t, TIMESTAMP '2024-11-01') AS t, 1 AS k, sum(v) AS v FROM <table> GROUP BY ROLLUP (t)
                SELECT t, k, <window> AS v FROM <table>
                SELECT <time:t> AS t, k, <window> AS v FROM <table> QUALIFY <window> % 2 = 1
                SELECT t, k, sum(sum(v)) OVER (ORDER BY t <direction> <range>) AS v FROM <table> GROUP BY t, k
                SELECT DISTINCT ON (<key>) * FROM <table> ORDER BY v, t, k
                FROM <table> ORDER BY v, t, k LIMIT 12
                SELECT t, 1 AS k, coalesce("1", 0) + "2" AS v FROM (PIVOT (SELECT <time:t> AS t, k, v FROM <table>) ON k IN (1, 2) USING sum(v))
                SELECT t, length(name) AS k, value AS v FROM (UNPIVOT (SELECT k::BIGINT AS kk, t, v::BIGINT AS v FROM <table>) ON kk, v)
                (FROM <table>) <setop> (FROM <table>)
                SELECT t, k, v FROM <table> UNION ALL BY NAME SELECT v, <time:t> AS t FROM <table>
                WITH a(x, y, z) AS (FROM <table>), b AS (SELECT x AS t, y AS k, z AS v FROM a) FROM b UNION ALL FROM a
                WITH c AS (FROM <table>) SELECT x.t, x.k, y.v FROM c x <join> JOIN c y ON <on>
                SELECT <either> AS t, x.k, coalesce(x.v, 7) + coalesce(y.v, 5) AS v FROM <table> x <join> JOIN <table> y ON <on>
                SELECT <either> AS t, y.k, count(y.v) AS v FROM <table> x <join> JOIN <table> y ON <on> WHERE <after> GROUP BY ALL
                SELECT x.t, y.k, z.v FROM <table> x <join> JOIN <table> y ON <on> <join> JOIN <table> z ON z.t = <either>
                SELECT t, k, coalesce(x.v, 7) + coalesce(y.v, 5) AS v FROM <table> x <join> JOIN <table> y USING (t, k)
                SELECT y.t, x.k, x.v FROM <table> x, <table> y WHERE <on>
                FROM <table> x <filtering> JOIN <table> y ON <on>
                SELECT <either> AS t, x.k, y.v FROM <table> x ASOF <asof> JOIN (SELECT t, sum(k) AS k, sum(v) AS v FROM <table> GROUP BY t) y ON <time:x.t> <order> y.t WHERE <after>
                FROM <table> x WHERE <not> EXISTS (FROM <table> y WHERE <on>)
                FROM <table> WHERE <time:t> <not> IN (SELECT <time:t> FROM <table>)
                FROM <table> WHERE t <order> ALL (SELECT t FROM <table> WHERE v < 9)
                SELECT t, k, (SELECT sum(y.v) FROM <table> y WHERE <on>) AS v FROM <table> x
                SELECT x.t, x.k, n AS v FROM <table> x, (SELECT count(*) AS n FROM <table> y WHERE <on>)
                SELECT z.t, x.k, z.v FROM <table> x, (FROM <table> y WHERE <on> ORDER BY v, t LIMIT 2) z
                """),
            "time", splitLines("""
                @
                @
                @::DATE
                @::TIMESTAMPTZ
                date_trunc('<part>', @)
                date_trunc('<part>', @)
                time_bucket(<width>, @)
                time_bucket(<width>, @, <amount>)
                time_bucket(<width>, @::TIMESTAMP, TIMESTAMP '2021-02-15 10:20')
                time_bucket(<width>, @::TIMESTAMPTZ, TIMESTAMPTZ '2021-02-15 10:20')
                time_bucket(<width>, @::TIMESTAMPTZ, '<zone>')
                (@ + <amount>)
                (@ - <amount>)
                (@::DATE - 1)
                coalesce(@, DATE '2024-10-30')
                greatest(@::DATE, @ - <amount>)
                CASE WHEN hour(@) < 6 THEN @ - <amount> ELSE @ END
                (@::TIMESTAMP AT TIME ZONE '<zone>')
                (@::TIMESTAMPTZ AT TIME ZONE '<zone>')::DATE
                """),
            "on", splitLines("""
                y.t = x.t
                <time:y.t> = <time:x.t>
                y.t::DATE = x.t::DATE AND x.k = y.k
                y.t::DATE IS NOT DISTINCT FROM x.t::DATE
                y.t BETWEEN x.t - <amount> AND x.t + <amount>
                y.t <order> <time:x.t> AND x.k = y.k
                y.t > x.t - <amount> AND NOT (y.t > x.t)
                (y.t = x.t OR y.t = x.t - <amount>)
                (y.t = x.t OR x.v = y.v)
                y.t IN (x.t, <time:x.t>)
                <distance> BETWEEN -1 AND 2
                abs(<distance>) <order> 1
                x.t::TIMESTAMP - y.t::TIMESTAMP BETWEEN -<amount> AND <amount>
                """),
            "window", splitLines("""
                sum(v) OVER (<partition> ORDER BY t <direction> <range>)
                sum(v) OVER (<partition> ORDER BY <time:t> <direction> <range>)
                sum(v) OVER (<partition> ORDER BY t <direction>, k, v ROWS BETWEEN <rows>)
                <offset> OVER (<partition> ORDER BY t <direction>, k, v)
                rank() OVER (<partition> ORDER BY t <direction>)
                count(*) OVER (<partition>)
                """),
            "range", splitLines("""
                RANGE <amount> PRECEDING
                RANGE BETWEEN <amount> PRECEDING AND <amount> FOLLOWING
                RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND INTERVAL 1 HOUR PRECEDING
                RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING
                RANGE UNBOUNDED PRECEDING
                """));

    private static final Map<String, String> ALTERNATIVES = Map.ofEntries(
            Map.entry("part", "minute|hour|hour|day|day|week|month|year"),
            Map.entry(
                    "width",
                    "INTERVAL 7 MINUTE|INTERVAL 1 HOUR|INTERVAL '5 hours'|INTERVAL 24 HOUR|INTERVAL 1 DAY|INTERVAL 3 DAY|INTERVAL 1 MONTH|INTERVAL 5 MONTH"),
            Map.entry(
                    "amount",
                    "INTERVAL 30 MINUTE|INTERVAL '1 hour'|INTERVAL 6 HOUR|INTERVAL '1 day 01:00'|INTERVAL 1 DAY|INTERVAL 1 MONTH"),
            Map.entry("zone", "America/New_York|Europe/Berlin|Asia/Kolkata|Pacific/Apia|UTC|EST"),
            Map.entry("groups", "ALL|1, 2|1, k|1, ROLLUP (k)|ROLLUP (1), k|CUBE (1, 2)"),
            Map.entry(
                    "distance",
                    "date_diff('<part>', x.t, y.t)|date_sub('<part>', y.t, x.t)|(x.t::DATE - y.t::DATE)|epoch(x.t::TIMESTAMP - y.t::TIMESTAMP)|(epoch(y.t) - epoch(x.t))"),
            Map.entry("pick", "min|max"),
            Map.entry("key", "k|t|1, k|<time:t>"),
            Map.entry("band", "u >= @ AND u < @ + <amount>"),
            Map.entry("setop", "UNION|UNION ALL|EXCEPT|EXCEPT ALL|INTERSECT"),
            Map.entry("join", "INNER|LEFT|LEFT|RIGHT|FULL"),
            Map.entry("filtering", "SEMI|ANTI"),
            Map.entry("asof", "|LEFT"),
            Map.entry("not", "|NOT"),
            Map.entry("order", "<|<=|>|>="),
            Map.entry("either", "x.t|x.t|y.t|coalesce(x.t, y.t)|coalesce(y.t, x.t)"),
            Map.entry(
                    "after",
                    "true|true|y.k IS NULL|y.k > 0|y.t >= x.t - <amount>|y.t < x.t - <amount>|(y.t IS NULL OR y.t = x.t)"),
            Map.entry("partition", "|PARTITION BY k|PARTITION BY <time:t>"),
            Map.entry("direction", "|DESC|NULLS FIRST"),
            Map.entry("rows", "2 PRECEDING AND CURRENT ROW|1 FOLLOWING AND 2 FOLLOWING|1 PRECEDING AND 1 FOLLOWING"),
            Map.entry("offset", "lag(v)|lead(v, 2)|lag(v, -1)|row_number()|ntile(3)|last_value(v)"));

    private final Random random;
    private final Supplier<String> tables;
    private final UnaryOperator<String> wrapper;

    /**
     * Creates a generator.
     *
     * @param tables returns a relation with those columns to select from
     * @param wrapper may wrap each query in another
     */
    public RandomQueryGenerator(Random random, Supplier<String> tables, UnaryOperator<String> wrapper) {
        this.random = random;
        this.tables = tables;
        this.wrapper = wrapper;
    }

    public String generateQuery() {
        return generateQuery(random.nextInt(3));
    }

    /** Times that are often equal, and often on or just beside a bucket's edge. */
    public static Instant generateTime(Random random) {
        Instant day = START.plus(Duration.ofDays(random.nextInt(10)));
        return switch (random.nextInt(4)) {
            case 0 -> day;
            case 1 -> day.plus(Duration.ofHours(6L * random.nextInt(4)));
            case 2 -> day.plus(Duration.ofMinutes(30L * random.nextInt(14)));
            default -> day.plus(Duration.ofHours(random.nextInt(24))).minus(Times.TICK);
        };
    }

    public <T> T pickOne(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Expands the placeholders of a template, such as {@code <time:t>}. */
    public String expandTemplate(String template) {
        return expandTemplate(template, 0);
    }

    private String generateQuery(int depth) {
        return wrapper.apply(expandTemplate("<query>", depth));
    }

    private String expandTemplate(String template, int depth) {
        return PLACEHOLDER.matcher(template).replaceAll(placeholder -> {
            if (placeholder.group(1).equals("table")) {
                return depth > 0 && random.nextInt(3) > 0 ? "(" + generateQuery(depth - 1) + ")" : tables.get();
            }
            List<String> choices = ALTERNATIVES.containsKey(placeholder.group(1))
                    ? List.of(ALTERNATIVES.get(placeholder.group(1)).split("\\|", -1))
                    : GRAMMAR.get(placeholder.group(1));
            return expandTemplate(pickOne(choices).replace("@", String.valueOf(placeholder.group(2))), depth);
        });
    }

    private static List<String> splitLines(String text) {
        return text.lines().toList();
    }
}
