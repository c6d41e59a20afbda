package dev.freshet.analyzer.validation;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlValidatorTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM polls",
                "SET threads = 1",
                "SELECT 1; SELECT 2",
                "EXPLAIN SELECT 1",
                "SHOW TABLES",
                "WITH x AS (COPY polls TO 'x.csv') SELECT 1",
                "WITH x AS (INSERT INTO polls VALUES (1) RETURNING *) SELECT 1",
                "SELECT (WITH x AS (DELETE FROM polls RETURNING *) SELECT 1)",
                "FROM read_csv('x.csv')",
                "FROM 'x.csv'",
                "FROM x.csv",
                "WITH csv AS (SELECT 1) FROM recurring.csv",
                "FROM information_schema.tables",
                "DESCRIBE 'x.csv'",
                "FROM query('SELECT 1')",
                "FROM range((SELECT count(*) FROM glob('*')))",
                "SELECT 1 ORDER BY (FROM duckdb_settings())",
                "SELECT 1 LIMIT (FROM 'x.csv')",
                "SELECT * REPLACE (current_setting('threads') AS a) FROM polls",
                "SELECT sum(1) OVER (ORDER BY version())",
                "SELECT ('threads').current_setting()",
                "SELECT pg_get_viewdef(1)",
                "SELECT pg_sleep(1)",
                "SELECT current_catalog",
                "SELECT json_serialize_plan('SELECT 1')",
                "FROM polls AT (VERSION => 1)",
                "FROM (PIVOT 'x.csv' ON a IN (1) USING sum(b))",
                "FROM polls JOIN polls p ON EXISTS (FROM 'x.csv')"
            })
    void rejectsAllButOneReadOnlyQuery(String sql) {
        assertRejected(() -> VALIDATOR.validateQuery(sql), ErrorCode.SQL_NOT_ALLOWED, "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FROM Polls p JOIN "HOURLY" USING (a) WHERE a IN (FROM polls)                | polls hourly
            WITH polls AS (FROM polls), b AS (FROM POLLS) FROM b                        | polls
            WITH a AS (FROM b), b AS (SELECT 1) FROM a, b                               | b
            FROM (WITH a AS (SELECT 1) FROM a), a                                       | a
            (WITH a AS (SELECT 1) FROM a) UNION ALL FROM a                              | a
            WITH RECURSIVE a AS (FROM b UNION ALL FROM a) FROM a                        | b
            WITH RECURSIVE a AS (FROM a UNION ALL FROM a) FROM a                        | a
            WITH "\u212A" AS (SELECT 1) FROM k                                          | k
            WITH RECURSIVE r USING KEY (k) AS (FROM a UNION ALL FROM recurring.r) FROM r | a
            SUMMARIZE polls                                                             | polls
            """)
    void findsTablesNotShadowedByCommonTableExpressions(String sql, String tables) {
        assertThat(VALIDATOR.validateQuery(sql).getTables()).containsExactly(tables.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 'a;b';",
                "SELECT 'a;b' -- it's; over",
                ";SELECT 'a;b'; /* ; */ ; -- end",
                "SELECT $x$a;b$x$ AS \";\";",
                "SELECT E'a;b' WHERE E'\\';' <> '';",
                "SELECT files.path FROM (SELECT 'é'), system.files;",
                "SELECT f.path FROM \"SYSTEM\" . Files f JOIN system.files USING (path)"
            })
    void returnsSqlValidAsSubquery(String sql) {
        try (SqlSession session = ENGINE.openSession()) {
            String bound = Sql.withRelations(
                    Map.of("system.files", "SELECT 'a;b' AS path"),
                    "FROM (" + VALIDATOR.validateQuery(sql).getSql() + ")");
            assertThat(session.queryList(bound, row -> row.getString(1))).containsExactly("a;b");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT now()                          | now()
            SELECT 1 WHERE random() < 0.5         | random()
            SELECT CURRENT_DATE                   | current_date
            SELECT localtimestamp                 | localtimestamp
            SELECT current_localtimestamp()       | current_localtimestamp()
            SELECT ago(INTERVAL 1 DAY)            | ago()
            SELECT age(TIMESTAMP '2020-01-01')    | age()
            SELECT uuid()                         | uuid()
            FROM polls USING SAMPLE 1             | sample
            FROM polls TABLESAMPLE 1%             | sample
            FROM system.files                     | system.files
            SELECT ?                              | parameter
            """)
    void rejectsNondeterministicDefinitions(String sql, String named) {
        assertThat(VALIDATOR.validateQuery(sql).getSql()).isNotEmpty();
        assertRejected(() -> VALIDATOR.validateDefinition(sql), ErrorCode.SQL_NOT_ALLOWED, named);
    }

    @Test
    void acceptsEveryPureBuiltInMacro() {
        try (SqlSession session = ENGINE.openSession()) {
            List<String> macros = session.queryList("""
                    SELECT function_name FROM duckdb_functions() WHERE function_type = 'macro' AND schema_name = 'main'
                    GROUP BY ALL HAVING NOT bool_or(regexp_matches(macro_definition, 'SELECT|current_'))
                    """, row -> row.getString(1));
            String sql = "SELECT " + Sql.join(macros, macro -> Sql.quoteIdentifier(macro) + "(a, b)");
            assertThat(macros).contains("split_part", "list_reverse");
            assertThat(VALIDATOR.validateDefinition(sql).getSql()).isEqualTo(sql);
        }
    }

    @Test
    void reportsErrorPositionAndClosestName() {
        assertRejected(
                () -> VALIDATOR.validateQuery("SELECT 1,\n'éé' fro m x"), ErrorCode.INVALID_SQL, "(line 2, column 10)");
        assertRejected(
                () -> VALIDATOR.validateQuery("SELECT 1\nFROM pols").requireTables(List.of("polls", "daily")),
                ErrorCode.INVALID_SQL,
                "There is no table 'pols'. Did you mean 'polls'? (line 2, column 6)");
        ValidatedQuery rewritten = VALIDATOR.validateQuery("FROM system.files WHERE nothing");
        assertThat(rewritten.createError(
                        ErrorCode.INVALID_SQL,
                        "Here.",
                        OptionalInt.of(rewritten.getSql().indexOf("nothing"))))
                .hasMessage("Here. (line 1, column 25)");
        assertRejected(
                () -> VALIDATOR.validateExpression("1 + now()"), ErrorCode.SQL_NOT_ALLOWED, "(line 1, column 5)");
    }

    @Test
    void rejectsStatementsOverTheLimits() {
        for (String sql : List.of(
                "SELECT '" + "x".repeat(SqlParser.MAX_LENGTH) + "'",
                "SELECT " + "(".repeat(100) + "1" + ")".repeat(100),
                "FROM a" + ",a".repeat(20_000),
                "SELECT 1" + " + 1".repeat(400))) {
            assertRejected(() -> VALIDATOR.validateQuery(sql), ErrorCode.LIMIT_EXCEEDED, "");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a) OR (b", "a, b", "a AS b", "a FROM polls", "a; SELECT 1", "a;", "a UNION SELECT 1",
                        "(SELECT 1 FROM polls)",
                "*", "sum(a)", "geomean(a)", "sum(a) OVER ()", "unnest(a)", "", "a /*", "DISTINCT a"
            })
    void rejectsAllButOneRowExpression(String sql) {
        assertThatThrownBy(() -> VALIDATOR.validateExpression(sql)).isInstanceOf(FreshetException.class);
    }

    @Test
    void returnsColumnsAndEmbeddableSqlOfExpression() {
        assertThat(VALIDATOR.validateExpression("A + b.c -- why"))
                .isEqualTo(new ValidatedExpression("(A + b.c -- why\n)", Set.of("a", "b")));
        assertThat(VALIDATOR.validateAggregate("count(*) >= max(n)").columns()).containsExactly("n");
    }

    @Test
    void describesAQueryOverSchemas() {
        Map<String, Schema> schemas = Map.of("polls", AnalyzerFixtures.createSchema("t TIMESTAMP", "n BIGINT"));
        try (SqlSession session = ENGINE.openSession()) {
            assertThat(OutputColumns.describe(
                            session,
                            VALIDATOR.validateDefinition("SELECT t::DATE AS Day, sum(n) AS n FROM polls GROUP BY 1;"),
                            schemas))
                    .containsExactly(Map.entry("Day", "DATE"), Map.entry("n", "HUGEINT"));
            assertRejected(
                    () -> OutputColumns.describe(
                            session, VALIDATOR.validateDefinition("SELECT n, t AS N FROM polls"), schemas),
                    ErrorCode.INVALID_SQL,
                    "two columns");
        }
    }

    private static void assertRejected(ThrowingCallable call, ErrorCode code, String message) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
