package dev.freshet.analyzer.plan;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.createSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.analyzer.demand.RandomQueryGenerator;
import dev.freshet.analyzer.plan.normalize.PlanNormalizer;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each query, the SQL of its plan and the SQL of its normalized plan on the engine, and compares the rows. */
class LogicalPlanTest {
    private static final Schema EVENTS = createSchema("t TIMESTAMP", "k INTEGER", "v BIGINT");
    private static final Map<String, Schema> SCHEMAS = Map.of(
            "a",
            EVENTS,
            "b",
            EVENTS,
            "names",
            createSchema("k INTEGER", "Name VARCHAR", "tags VARCHAR[]", "s STRUCT(X INTEGER)"));
    private static SqlSession session;

    @BeforeAll
    static void createTables() {
        session = ENGINE.openSession();
        for (String table : List.of("a", "b")) {
            session.execute("CREATE TEMP TABLE " + table + " AS SELECT TIMESTAMP '2024-10-30' + to_hours((hash(n, '"
                    + table + "') % 13 * 6)::INT) AS t," + " nullif(n % " + (table.equals("a") ? 5 : 4)
                    + ", 2)::INTEGER AS k, nullif(n * 11 % 17, 3) AS v FROM range(20) r(n)");
        }
        session.execute(
                "CREATE TEMP TABLE names AS SELECT n::INTEGER AS k, 'n' || n // 2 AS Name, ['x', 'y'][:n] AS tags, {'X': n::INTEGER} AS s FROM range(4) r(n)");
    }

    @AfterAll
    static void closeSession() {
        session.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT -1 - -k AS a, 1e3 AS b, x'ff' AS c, b'10' AS d, E'a\\n''' AS e, 1_000 AS f, NULL AS g, k IS TRUE AS h, k NOT IN (1, 2) AS i, k NOT BETWEEN 1 AND 2 AS j FROM a",
                "SELECT tags[1] AS a, tags[:1] AS b, tags[1:-:2] AS c, s.x AS d, names.s.X AS e, (s).x AS f, {'Y': k} AS g, MAP {k: 1} AS h, ARRAY[k] AS i, name.upper() AS j, '{\"a\": 1}' -> 'a' AS l FROM names",
                "SELECT k::DECIMAL(10, 2) AS a, [k]::INT[1] AS b, s::STRUCT(x TEXT) AS c, TRY_CAST(name AS ENUM('n0')) AS d, MAP {k: 1}::MAP(TEXT, INT) AS e, try(name::INT) AS f, name NOT ILIKE 'N!0' ESCAPE '!' AS g FROM names",
                "SELECT list_transform(tags, lambda k, i: list_transform([i], lambda i: i || k || names.k)) AS a, [x FOR x IN tags IF x > 'x'] AS b FROM names",
                "SELECT k, unnest(tags) AS tag, generate_subscripts(tags, 1) AS i FROM names",
                "SELECT k, tag, n FROM names, unnest(tags) u(tag), generate_series(1, k) g(n) WHERE n < 3",
                "SELECT * EXCLUDE (t) REPLACE (v + 1 AS v) RENAME (k AS j) FROM a, (VALUES (1, 'x'), (2.5, NULL)) c(x), range(2)",
                "SELECT k + 10 AS k, count(*) AS n FROM a GROUP BY k HAVING k = 1",
                "SELECT k + 10 AS k, sum(v) AS v FROM a GROUP BY k + 10 HAVING k > 10 AND v > 30 AND max(v) < 99",
                "SELECT v % 3 AS m, m * 2 AS twice, sum(k) AS s, s + 1 AS more, 7 AS c FROM a WHERE m > 0 GROUP BY ALL",
                "SELECT list(DISTINCT v ORDER BY v DESC NULLS FIRST) FILTER (k > 0) AS a, percentile_cont(0.5) WITHIN GROUP (ORDER BY v) AS b, geomean(v + 1)::INT AS c FROM a",
                "SELECT 1 AS one FROM a HAVING count(*) > 0",
                "SELECT -v AS v FROM a QUALIFY row_number() OVER (ORDER BY v) = 1",
                "SELECT -v AS v FROM a ORDER BY v LIMIT 2 OFFSET 1",
                "SELECT -v AS v FROM a ORDER BY v + 0 LIMIT 2",
                "SELECT DISTINCT ON (k) k // 2 AS k, v FROM a ORDER BY k, v DESC",
                "SELECT k, lag(v, 1, 0 IGNORE NULLS) OVER (ORDER BY t, k, v) AS a, count(*) FILTER (v > 3) OVER (ORDER BY t GROUPS 1 PRECEDING EXCLUDE TIES) AS b FROM a",
                "SELECT a.*, k AS merged FROM a FULL JOIN b USING (k) FULL JOIN names USING (k)",
                "FROM a NATURAL RIGHT JOIN names",
                "SELECT k FROM a UNION SELECT v FROM b ORDER BY ALL DESC LIMIT 4",
                "SELECT k FROM a INTERSECT ALL SELECT v FROM b",
                "SELECT k FROM a EXCEPT ALL SELECT k FROM b",
                "FROM a WHERE k NOT IN (SELECT k FROM b)",
                "FROM a WHERE k NOT IN (SELECT k FROM b WHERE k < 2)",
                "FROM a WHERE v NOT IN (SELECT v FROM b WHERE b.k = a.k AND t < '2024-11-01')",
                "FROM a WHERE (k, v) IN (SELECT k, v FROM b) AND NOT EXISTS (FROM b WHERE b.k = a.k AND b.t > a.t + INTERVAL 2 DAY)",
                "SELECT k IN (SELECT k FROM b) AS a, k IN (SELECT k FROM b WHERE false) AS b, EXISTS (FROM b WHERE b.k = a.k) AS c FROM a",
                "SELECT (SELECT count(*) + a.v FROM b WHERE b.k = a.k AND a.v > 2) AS n, (SELECT max(v) FROM b HAVING count(*) > 99) AS m FROM a",
                "SELECT (SELECT name FROM names WHERE k = a.k) AS name, (SELECT v FROM b WHERE b.k = a.k ORDER BY t DESC, v LIMIT 1) AS latest FROM a",
                "SELECT k, sum(v) AS v FROM a GROUP BY k HAVING sum(v) > (SELECT avg(v) FROM b WHERE b.k = a.k)",
                "FROM a WHERE k IN (SELECT k FROM b WHERE v > (SELECT avg(v) FROM a WHERE a.k = b.k) GROUP BY k HAVING count(*) > 1)",
                "SELECT a.k, z.v FROM a LEFT JOIN (FROM b WHERE b.k = a.k ORDER BY v LIMIT 2) z ON true",
            })
    void normalizesToAnEquivalentPlan(String sql) {
        ValidatedQuery query = VALIDATOR.validateDefinition(sql);
        List<String> expected = readRows(sql);

        assertThat(readRows(LogicalPlan.of(query, SCHEMAS).getRoot().toSql())).isEqualTo(expected);
        assertThat(readRows(normalize(query).toSql())).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        COLLATE        | SELECT count(*) AS n FROM names GROUP BY name COLLATE nocase
        ROLLUP         | SELECT k, sum(v) AS v FROM a GROUP BY ROLLUP (k)
        recursive      | WITH RECURSIVE r AS (SELECT k FROM a UNION SELECT k FROM r) FROM r
        COLUMNS        | SELECT max(COLUMNS(*)) FROM a
        PIVOT          | SELECT t FROM (PIVOT a ON k IN (1) USING sum(v))
        the name a     | SELECT a::VARCHAR AS whole FROM a
        struct_pack    | SELECT to_json(struct_pack(k)) AS j FROM a
        outer query    | SELECT (SELECT sum(a.v)) AS v FROM a
        equality       | SELECT (SELECT sum(v) FROM b WHERE b.t < a.t) AS v FROM a
        equality       | SELECT (SELECT count(*) FROM names WHERE name[2] = a.k) AS n FROM a
        ORDER BY       | SELECT first(v) AS v FROM (FROM a ORDER BY t)
        """)
    void namesTheConstructThatHasNoNormalForm(String construct, String sql) {
        assertThatThrownBy(() -> normalize(VALIDATOR.validateDefinition(sql)))
                .isInstanceOf(UnsupportedPlanException.class)
                .hasMessageContaining(construct);
    }

    @Test
    void preservesTheRowsOfRandomQueries() {
        int normalizedCount = 0;
        for (int seed = RandomQueryGenerator.FIRST_SEED;
                seed < RandomQueryGenerator.FIRST_SEED + RandomQueryGenerator.ROUNDS / 2;
                seed++) {
            Random random = new Random(seed * 7919L);
            String sql = new RandomQueryGenerator(random, () -> random.nextBoolean() ? "a" : "b", query -> query)
                    .generateQuery();
            PlanNode plan;
            List<String> expected;
            try {
                plan = normalize(VALIDATOR.validateDefinition(sql));
                expected = readRows(sql);
            } catch (UnsupportedPlanException e) {
                continue;
            } catch (FreshetException e) {
                // The engine cannot run every nesting of correlated subqueries.
                assertThat(e.code()).as("%s: %s", sql, e.getMessage()).isEqualTo(ErrorCode.INVALID_SQL);
                continue;
            }
            assertThat(readRows(plan.toSql())).as("seed %d: %s", seed, sql).isEqualTo(expected);
            normalizedCount++;
        }
        assertThat(normalizedCount).isGreaterThan(RandomQueryGenerator.ROUNDS / 5);
    }

    /** Also asserts the invariants of the normal form. */
    private static PlanNode normalize(ValidatedQuery query) {
        PlanNode plan = PlanNormalizer.normalize(session, query, SCHEMAS);
        assertThat(plan.streamTree().toList()).allSatisfy(node -> {
            assertThat(node).isNotInstanceOfAny(PlanNode.Sort.class, PlanNode.Distinct.class);
            assertThat(node.getSubqueries()).isEmpty();
            assertThat(node.getOuterColumns()).isEmpty();
            assertThat(node.getColumns())
                    .doesNotHaveDuplicates()
                    .allMatch(column -> column.type().isKnown());
        });
        return plan;
    }

    private static List<String> readRows(String query) {
        return session.queryList(
                "SELECT row(*COLUMNS(*))::VARCHAR FROM (" + query + ") ORDER BY 1", row -> row.getString(1));
    }
}
