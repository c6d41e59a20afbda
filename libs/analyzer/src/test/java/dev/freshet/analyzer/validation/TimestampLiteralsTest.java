package dev.freshet.analyzer.validation;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.ENGINE;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.engine.SqlSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampLiteralsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "TIMESTAMP '2025-01-01 10:00:00+02:00'",
                "'2025-01-01T10:00:00-05'::TIMESTAMP_NS",
                "TIMESTAMP '2025-01-01' < '2025-01-01 10:00:00+02:00'"
            })
    void rejectsDroppedOffset(String expression) {
        assertThatThrownBy(() -> validateExpression(expression)).hasMessageContaining("would drop its offset");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TIMESTAMPTZ '2025-01-01 10:00:00+02:00'",
                "TIMESTAMP '2025-01-01T10:00:00Z'",
                "TIMESTAMP '2025-01-01 10:00:00+00:00'",
                "'2025-01-01 10:00:00+02:00'"
            })
    void acceptsLiteralThatKeepsItsInstant(String expression) {
        assertThatCode(() -> validateExpression(expression)).doesNotThrowAnyException();
    }

    private static void validateExpression(String expression) {
        try (SqlSession session = ENGINE.openSession()) {
            TimestampLiterals.rejectDroppedOffsets(session, "SELECT " + expression);
        }
    }
}
