package dev.freshet.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.schema.Column;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SqlEngineTest {
    @TempDir
    Path directory;

    private SqlEngine engine;

    @BeforeEach
    void openEngine() {
        engine = new SqlEngine(
                new SqlEngine.ResourceLimits(List.of(directory), directory.resolve("spill"), 64L << 20, 1));
    }

    @AfterEach
    void closeEngine() {
        engine.close();
    }

    @Test
    void reportsErrorCodeAndOffsetWithoutStatement() {
        assertThatThrownBy(() -> queryLong("SELECT 'é', abd FROM (SELECT 1 AS abc)"))
                .isInstanceOfSatisfying(EngineException.class, error -> {
                    assertThat(error.code()).isEqualTo(ErrorCode.INVALID_SQL);
                    assertThat(error.getOffset()).hasValue(13);
                    assertThat(error.getMessage()).contains("abd", "abc").doesNotContain("SELECT", "exception_type");
                });
    }

    @Test
    void reportsCauseOfFailureBeforeFirstRow() {
        assertThatThrownBy(() -> queryLong("SELECT sum(('x' || range)::INT) FROM range(5)"))
                .hasMessageContaining("'x0'");
    }

    @Test
    void spillsLargeSortAndFailsOnUnspillableAggregate() {
        assertThat(
                        queryLong(
                                "SELECT count(*) FROM (SELECT repeat('x', 400) || range AS t FROM range(250000) ORDER BY t OFFSET 1) WHERE t > ''"))
                .isEqualTo(249_999);
        assertThatThrownBy(() -> queryLong("SELECT len(list(range)) FROM range(100000000)"))
                .isInstanceOfSatisfying(
                        EngineException.class, error -> assertThat(error.code()).isEqualTo(ErrorCode.OUT_OF_MEMORY));
        assertThat(queryLong("SELECT 1")).isEqualTo(1);
    }

    @Test
    void failingCopyDoesNotDeadlock() {
        for (int rows = 250_000; rows < 260_000; rows += 1_000) {
            String copy = "COPY (SELECT CASE WHEN range < " + rows + " THEN hash(range) ELSE error('boom') END"
                    + " FROM range(1000000)) TO "
                    + Sql.quoteString(directory.resolve(rows + ".parquet").toString());
            try (SqlSession session = engine.openSession()) {
                assertThatThrownBy(() -> session.execute(copy)).hasMessageContaining("boom");
            }
        }
    }

    /** No statement invalidates an instance on purpose, so the test takes its connection away. */
    @Test
    void replacesInvalidInstanceWithLockedOne() throws Exception {
        Field root = SqlEngine.class.getDeclaredField("rootConnection");
        root.setAccessible(true);
        try (SqlSession session = engine.openSession()) {
            ((Connection) root.get(engine)).close();
            assertThatThrownBy(() -> session.execute(
                            "FROM read_parquet(" + Sql.formatFileList(List.of(directory.resolve("none"))) + ")"))
                    .isInstanceOf(EngineException.class);
        }

        assertThat(queryLong("SELECT 1")).isEqualTo(1);
        assertThatThrownBy(() -> queryLong("SET threads = 2")).hasMessageContaining("locked");
    }

    @Test
    void scopesViewToSession() {
        try (SqlSession session = engine.openSession()) {
            List<Column> columns = List.of(new Column(1, "at", "TIMESTAMP"), new Column(2, "n", "BIGINT"));
            session.createView(
                    "t", session.createTempTable(columns, Stream.of(Arrays.asList(Instant.ofEpochSecond(7), null))));
            long seconds =
                    session.queryOne("SELECT epoch(\"at\")::BIGINT FROM t WHERE n IS NULL", row -> row.getLong(1));

            assertThat(seconds).isEqualTo(7);
            assertThatThrownBy(() -> queryLong("FROM t")).hasMessageContaining("does not exist");
        }
    }

    @Test
    void returnsRowCountOfWrite() {
        try (SqlSession session = engine.openSession()) {
            assertThat(session.update("CREATE TEMP TABLE t AS FROM range(3)")).isEqualTo(3);
            assertThat(session.update("INSERT INTO t FROM range(2)")).isEqualTo(2);
        }
    }

    private long queryLong(String sql) {
        try (SqlSession session = engine.openSession()) {
            return session.queryOne(sql, row -> row.getLong(1));
        }
    }
}
