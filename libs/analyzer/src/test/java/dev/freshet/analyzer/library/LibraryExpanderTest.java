package dev.freshet.analyzer.library;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.createSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.analyzer.analysis.BoundsInference;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.MacroDefinition;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.catalog.ViewDefinition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares each expansion with the engine's own macros and views, or with SQL that is expanded by hand. */
class LibraryExpanderTest {
    private static final String MACROS = """
            -- A comment; with a semicolon.
            CREATE MACRO twice(x) AS x + x;
            create or replace macro "Scale"(x, factor := 10) AS twice(x) * factor -- why
            ;
            CREATE FUNCTION halve(x DOUBLE) AS x // 2;
            CREATE MACRO total(x) AS sum(x) FILTER (WHERE x > 1);
            CREATE MACRO label(id) AS (SELECT name FROM names WHERE k = id);
            CREATE MACRO add_all(xs, n) AS list_transform(xs, lambda v: v + n);
            CREATE MACRO shout(s) AS s.Word.upper() || s.Word;
            CREATE MACRO top(n) AS TABLE FROM a ORDER BY v DESC LIMIT n;
            CREATE MACRO top_twice(n) AS TABLE FROM top(twice(n));
            CREATE MACRO rows_of(id) AS TABLE SELECT v FROM a WHERE k = id""";

    private static final Map<String, String> VIEWS = Map.of(
            "big", "SELECT t, k, twice(v) AS v FROM a WHERE v > 2",
            "hourly", "WITH b AS (FROM big) SELECT date_trunc('hour', t) AS t, total(v) AS v FROM b GROUP BY 1;",
            "recent", "FROM big WHERE t > now() - INTERVAL 1 DAY");

    private static final SqlValidator EXPANDING = createValidator(MACROS, VIEWS);
    private static SqlSession plain;
    private static SqlSession withNativeMacros;

    @BeforeAll
    static void createTables() {
        plain = ENGINE.openSession();
        withNativeMacros = ENGINE.openSession();
        for (SqlSession session : List.of(plain, withNativeMacros)) {
            session.execute(
                    "CREATE TEMP TABLE a AS SELECT TIMESTAMP '2025-01-01' + to_minutes(n * 25) AS t, n % 3 AS k, n AS v FROM range(7) r(n)");
            session.execute("CREATE TEMP TABLE names AS SELECT n AS k, 'n' || n AS name FROM range(3) r(n)");
        }
        withNativeMacros.execute(MACROS.replaceAll("(?i)(macro|function) ", "TEMP MACRO "));
        List.of("big", "hourly")
                .forEach(name -> withNativeMacros.execute("CREATE TEMP VIEW " + name + " AS " + VIEWS.get(name)));
    }

    @AfterAll
    static void closeSessions() {
        plain.close();
        withNativeMacros.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT twice(v - 1) * 3, SCALE(v), scale(factor := 2, x := k) AS s, v.twice() AS chained FROM a",
                "SELECT k, total(twice(v)) AS n FROM a GROUP BY ALL HAVING total(v) > 3",
                "SELECT label(a.k) AS name FROM a",
                "SELECT h.t, h.v, big.v AS w FROM Hourly h JOIN big USING (t)",
                "FROM top_twice(1) AS x(a, b, c) UNION ALL FROM top(1)",
                "WITH big AS (FROM big WHERE k = 0) FROM big",
                "WITH RECURSIVE r(n) AS (SELECT min(v) FROM big UNION SELECT twice(n) FROM r WHERE n < 20) FROM r",
                "SELECT twice(COLUMNS('[kv]')) AS \"x\\0\" FROM a",
            })
    void matchesTheEnginesMacrosAndViews(String sql) {
        assertThat(readResult(plain, EXPANDING.validateDefinition(sql).getSql()))
                .isEqualTo(readResult(withNativeMacros, sql));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        SELECT label(k) AS x FROM a                                                      | SELECT 'n' .. k AS x FROM a
        SELECT add_all([1, 2], v) AS x FROM a                                            | SELECT [1 + v, 2 + v] AS x FROM a
        SELECT halve(v) AS x, shout({'Word': 'a'}) AS y FROM a                           | SELECT v::DOUBLE // 2 AS x, 'Aa' AS y FROM a
        SELECT name, v FROM names, rows_of(k)                                            | SELECT name, v FROM names JOIN a USING (k)
        WITH a AS (SELECT 99 AS v) SELECT top.v + a.v + big.v AS x FROM top(1), a, big   | SELECT 105 + 2 * v AS x FROM a WHERE v > 2
        SELECT k, count(X.*) AS n FROM big GROUP BY k ; X SUCH THAT X.v > twice(max(k))  | SELECT k, 4::BIGINT AS n FROM a WHERE v > 2 GROUP BY k
        """)
    void resolvesEachNameWhereItIsWritten(String sql, String expected) {
        assertThat(readResult(plain, EXPANDING.validateDefinition(sql).getSql()))
                .isEqualTo(readResult(plain, expected.replace("..", "||")));
    }

    @Test
    void infersBoundsThroughViewsAndMacros() {
        List<TableSource> sources = BoundsInference.inferBounds(
                EXPANDING.validateDefinition("FROM hourly"),
                Optional.of("t"),
                Map.of("a", createSchema("t TIMESTAMP", "k BIGINT", "v BIGINT")));

        assertThat(sources)
                .singleElement()
                .satisfies(
                        source -> assertThat(source.bounds().toShift().after().orElseThrow())
                                .isBetween(Duration.ofMinutes(59), Duration.ofHours(1)));
    }

    @Test
    void describesAView() {
        assertThat(plain.<String>queryList(
                        EXPANDING.validateQuery("DESCRIBE hourly").getSql(), row -> row.getString("column_name")))
                .containsExactly("t", "v");
    }

    @Test
    void keepsParametersAndExpandsExpressions() {
        assertThat(EXPANDING
                        .validateQuery("SELECT scale(?, ?) FROM recent WHERE k = ?")
                        .getParameters())
                .containsExactlyInAnyOrder("1", "2", "3");
        assertThat(EXPANDING.validateExpression("twice(v) > 1").columns()).containsExactly("v");
        assertThat(EXPANDING.expandMacros("twice  +  1")).isEqualTo("twice  +  1");
        assertThatThrownBy(() -> EXPANDING.validateExpression("label(k)")).hasMessageContaining("cannot read a table");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        FROM recent                       | now() is not allowed here: its value changes from one run to the next. That is in the view 'big' or the view 'recent'
        SELECT twice(random()) FROM big   | (line 1, column 14)
        SELECT twice(1, 2)                | twice(x) is called with 2 arguments
        SELECT scale(factor := 1)         | without an argument for 'x'
        SELECT scale(1, factr := 1)       | unknown or repeated argument 'factr'
        SELECT total(v) OVER () FROM a    | cannot have OVER
        SELECT top(1)                     | belongs in FROM
        FROM twice(1)                     | is a scalar macro
        """)
    void rejectsInvalidUse(String sql, String message) {
        assertThatThrownBy(() -> EXPANDING.validateDefinition(sql)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        CREATE MACRO f(x) AS g(x); CREATE MACRO g(x) AS f(x)  | recursive: f() -> g() -> f()
        CREATE MACRO f(x := f()) AS x                         | recursive
        CREATE MACRO f() AS TABLE FROM read_csv('x')          | read_csv() is not allowed
        CREATE MACRO f() AS current_setting('threads')        | current_setting() is not allowed
        CREATE MACRO f(octets) AS octet * 8                   | no parameter 'octet'. Did you mean 'octets'?
        CREATE MACRO f() AS ?                                 | by name
        CREATE MACRO sum(x) AS x                              | built-in
        CREATE MACRO coalesce(x) AS x                         | built-in
        CREATE MACRO f(x) AS x) + (1                          | closes none
        CREATE MACRO f(x, x) AS x                             | two parameters
        CREATE MACRO f(x) AS                                  | has no body
        CREATE MACRO f(x) AS x CREATE MACRO g(x) AS x         | Expected ';'
        CREATE VIEW v AS SELECT 1                             | view: true
        """)
    void rejectsInvalidMacro(String text, String message) {
        assertThatThrownBy(() -> createValidator(text, Map.of())
                        .validateMacro(MacroFileParser.parse("lib", text).get(0)))
                .hasMessageContaining(message);
    }

    @Test
    void rejectsExponentialExpansion() {
        assertThatThrownBy(() -> EXPANDING.validateQuery("SELECT " + "twice(".repeat(50) + "1" + ")".repeat(50)))
                .hasMessageContaining("longer than the limit");
    }

    private static SqlValidator createValidator(String macros, Map<String, String> views) {
        return VALIDATOR.withLibrary(new SqlLibrary(
                views.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                view -> new ViewDefinition(
                                        view.getKey(),
                                        "",
                                        view.getValue(),
                                        Optional.empty(),
                                        Map.of(),
                                        List.of(),
                                        List.of()))),
                MacroFileParser.parse("lib", macros).stream()
                        .collect(Collectors.toMap(MacroDefinition::name, macro -> macro)),
                Map.of("lib", macros)));
    }

    /** The sorted rows, with their column names. */
    private static List<String> readResult(SqlSession session, String query) {
        return session.queryList(
                "SELECT to_json(result)::VARCHAR FROM (" + query + ") AS result ORDER BY 1", row -> row.getString(1));
    }
}
