package dev.freshet.checks.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckCompilerTest {
    private static final Map<String, Schema> SCHEMAS = Map.of(
            "t",
            Schema.EMPTY.evolve(
                    ImmutableMap.of("polled_at", "TIMESTAMP", "router", "VARCHAR", "cpu", "INTEGER"),
                    Optional.of("polled_at")),
            "other",
            Schema.EMPTY.evolve(ImmutableMap.of("name", "VARCHAR", "id", "INTEGER"), Optional.empty()));
    private static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(), Path.of("target", "spill"), 512L << 20, 1));
    private static final CheckCompiler COMPILER = new CheckCompiler(new SqlValidator(ENGINE));

    @Test
    void rejectsInvalidChecksWithTheirCause() {
        assertRejected(new Check.UniqueKey(List.of("routr")), "`key: routr` is not valid", "router");
        assertRejected(new Check.Assertion("cpu +"), "`assert: cpu +` is not valid");
        assertRejected(new Check.Assertion("cpu + 1"), "must be true or false");
        assertRejected(new Check.Assertion("sum(cpu) > 1"), "An aggregate is not allowed");
        assertRejected(new Check.Assertion("cpu IN (FROM read_csv('cpu.csv'))"), "read_csv");
        assertRejected(new Check.Assertion("polled_at < now()"), "now");
        assertRejected(
                new Check.GroupCondition(List.of("router"), "cpu > 1"), "`having: cpu > 1` is not valid", "GROUP BY");
        assertRejected(new Check.Inclusion(List.of("router"), "othre", List.of("name")), "Did you mean 'other'?");
        assertRejected(new Check.Inclusion(List.of("router"), "other", List.of("router")), "`to: router` is not valid");
        assertRejected(
                new Check.FunctionalDependency(
                        List.of("cpu"), List.of("router"), List.of(Map.of("cpu", new Check.PatternTerm.Equal("high")))),
                "`tableau` value 'high'");
    }

    @Test
    void rejectsTooManyTableauAttributes() {
        String[] by = IntStream.range(0, 11).mapToObj(i -> "cpu + " + i).toArray(String[]::new);
        assertThatThrownBy(() -> compileCheck(new Check.Assertion("true"), by)).hasMessageContaining("the limit is 10");
    }

    private static void compileCheck(Check.Constraint constraint, String... by) {
        try (SqlSession session = ENGINE.openSession()) {
            COMPILER.compile(
                    session,
                    "t",
                    new Check("c", constraint, Optional.empty(), 1, List.of(by), Check.OnFail.ALERT),
                    SCHEMAS);
        }
    }

    private void assertRejected(Check.Constraint constraint, String... words) {
        assertThatThrownBy(() -> compileCheck(constraint))
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_CHECK));
    }
}
