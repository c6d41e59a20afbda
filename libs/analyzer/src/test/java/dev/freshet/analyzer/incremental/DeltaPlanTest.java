package dev.freshet.analyzer.incremental;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.validation.AnalyzerFixtures;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Schema;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaPlanTest {
    private static final Schema POLLS = AnalyzerFixtures.createSchema("t TIMESTAMP", "k VARCHAR", "v BIGINT");

    /** Stored state is used only under its fingerprint, and state of expired rows cannot be rebuilt. A new value needs a migration. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        386162cd-a039-30e9-8bbc-0d9a610f5528 | SELECT k, sum(v), arg_max(v, t), avg(v / 2) FROM polls GROUP BY k
        a7165ad4-43ff-387f-b15a-cc1ba9468eba | SELECT v - lag(v) OVER w AS step, sum(v) OVER w AS total FROM polls WINDOW w AS (PARTITION BY k ORDER BY t)
        93aa6784-c650-3415-932a-b14f8e74f79b | SELECT t, v FROM polls QUALIFY row_number() OVER (PARTITION BY k ORDER BY t DESC) = 1
        aa30a328-5f66-34d6-a771-1cbc9c07c6a2 | SELECT count(DISTINCT a.v) FROM polls a LEFT JOIN polls b USING (k) WHERE a.v IN (SELECT v + 1 FROM polls)
        """)
    void keepsFingerprintAcrossReleasesAndUnusedColumns(String expected, String sql) {
        Schema wider = AnalyzerFixtures.createSchema("t TIMESTAMP", "added DOUBLE", "k VARCHAR", "v BIGINT");
        assertThat(compile(sql, POLLS).getFingerprint()).isEqualTo(expected);
        assertThat(compile(sql, wider).getFingerprint()).isEqualTo(expected);
        assertThat(compile(sql, AnalyzerFixtures.createSchema("t TIMESTAMP", "k VARCHAR", "v INTEGER"))
                        .getFingerprint())
                .isNotEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        first() without ORDER BY | SELECT k, first(v) FROM polls GROUP BY k
        lag() without ORDER BY   | SELECT lag(v) OVER (PARTITION BY k) FROM polls
        OFFSET without LIMIT     | FROM polls ORDER BY t OFFSET 5
        ROLLUP                   | SELECT k, sum(v) FROM polls GROUP BY ROLLUP (k)
        """)
    void namesConstructWithoutDeltaRule(String construct, String sql) {
        assertThatThrownBy(() -> compile(sql, POLLS))
                .isInstanceOf(UnsupportedPlanException.class)
                .hasMessageContaining(construct);
    }

    private static DeltaPlan compile(String sql, Schema schema) {
        try (SqlSession session = AnalyzerFixtures.ENGINE.openSession()) {
            return DeltaPlan.compile(
                    session,
                    AnalyzerFixtures.VALIDATOR.validateDefinition(sql),
                    Map.of("polls", schema),
                    Set.of("polls"));
        }
    }
}
