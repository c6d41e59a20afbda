package dev.freshet.analyzer.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.analyzer.validation.AnalyzerFixtures;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryParametersTest {
    private static final UserQueryParser QUERIES = new UserQueryParser(AnalyzerFixtures.ENGINE);
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT ? - ? = 1                                         | [3, 2]
            SELECT $2 - $1 = 1 AND $1 = 2                            | [2, 3]
            SELECT $b - $A = 1 AND $b = 3 AND '$b' = concat('$', 'b')       | {"a": 2, "B": 3}
            SELECT ? = 'x''; --'                                     | ["x'; --"]
            SELECT ? IS NULL AND ?                                   | [null, true]
            SELECT ? = 123456789012345678901234567890                | [123456789012345678901234567890]
            SELECT ? * 3 = 0.3                                       | [0.1]
            SELECT ? = 1 / 3                                         | [0.3333333333333333]
            SELECT ? = 1000 AND ? > 1e299                            | [1e3, 1e300]
            SELECT 'b' IN ? AND 2 IN ? AND 0.5 IN ?                  | [["a", "b"], [1, 2], [1, 0.5]]
            SELECT 1 NOT IN ?                                        | [[]]
            SELECT TIMESTAMP '2024-01-01 08:00:00' = ?               | ["2024-01-01T08:00:00Z"]
            SELECT TIMESTAMP '2024-01-01 08:00:00' = ?               | ["2024-01-01T10:00:00+02:00"]
            SELECT hour(?::TIMESTAMP) = 8                            | ["2024-01-01 03:00:00-05"]
            SELECT '2024-01-01T10:00:00+02:00'::VARCHAR = ?          | ["2024-01-01T10:00:00+02:00"]
            """)
    void preservesParameterValues(String sql, String given) throws IOException {
        UserQuery query = QUERIES.parse(sql);
        try (SqlSession session = AnalyzerFixtures.ENGINE.openSession()) {
            String text = query.validated().getSql();
            List<Object> values = QueryParameters.convertToUtc(
                    QueryParameters.of(query, JSON.readTree(given)), () -> session.getParameterTypes(text));

            boolean holds = session.queryStream(text, values, result -> result.next() && result.getBoolean(1));
            assertThat(holds).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT ?, ?       | [1]                 | a list of 2 values
            SELECT 1          | [1]                 | a list of 0 values
            SELECT ?          | {"a": 1}            | a list of 1 values
            SELECT ?          | 1                   | a list or an object
            SELECT $router    | [1]                 | a value for $router
            SELECT $router    | {"ruoter": 1}       | Did you mean 'router'?
            SELECT $1, $3     | [1, 2]              | without a gap
            SELECT ?          | [{"a": 1}]          | a list of those
            SELECT ?          | [[1, "a"]]          | all numbers
            """)
    void rejectsMismatchedParameters(String sql, String given, String words) {
        assertThatThrownBy(() -> QueryParameters.of(QUERIES.parse(sql), JSON.readTree(given)))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining(words);
    }

    @Test
    void stripsExplainAndValidatesTheQuery() {
        assertThat(QUERIES.parse("SELECT 1 AS explain").mode()).isEqualTo(UserQuery.ExplainMode.ROWS);
        assertThat(QUERIES.parse("/* why */ explain SELECT 1").mode()).isEqualTo(UserQuery.ExplainMode.EXPLAIN);
        assertThat(QUERIES.parse("EXPLAIN\nANALYZE FROM t").mode()).isEqualTo(UserQuery.ExplainMode.EXPLAIN_ANALYZE);
        assertThatThrownBy(() -> QUERIES.parse("EXPLAIN ANALYZE DELETE FROM t")).hasMessageContaining("not DELETE");
        assertThatThrownBy(() -> QUERIES.parse("EXPLAIN SELECT 1 FROM t x y")).hasMessageContaining("column 27");
    }
}
