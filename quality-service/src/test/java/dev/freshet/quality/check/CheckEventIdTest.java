package dev.freshet.quality.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.checks.CheckResult;
import dev.freshet.model.definition.Check;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The expected ids are those of storage format 1. */
class CheckEventIdTest {
    @Test
    void keepsIdOfEachConstraintType() {
        List<Map<String, Check.PatternTerm>> tableau = List.of(
                Map.of("a", new Check.PatternTerm.Equal("x")),
                Map.of("a", new Check.PatternTerm.Null()),
                Map.of("a", new Check.PatternTerm.Between("1", "2")));

        assertThat(computeId(new Check.FunctionalDependency(List.of("a", "b"), List.of("c"), tableau)))
                .isEqualTo("2e468f20-9a0b-3746-a9aa-34997251b1a5");
        assertThat(computeId(new Check.UniqueKey(List.of("a")))).isEqualTo("a4797bb1-83cd-37c0-94d9-18467436bee7");
        assertThat(computeId(new Check.GroupCondition(List.of("a"), "count(*) > 1")))
                .isEqualTo("0d979a3c-659a-3959-bbb7-0c7cf5889ef8");
        assertThat(computeId(new Check.Inclusion(List.of("a"), "other", List.of("b"))))
                .isEqualTo("6a9f324a-7e02-3cd2-81e1-e18793864a65");
        assertThat(computeId(new Check.Assertion("a > 0"))).isEqualTo("391886b4-758d-33ee-b272-3e2d38bd23bd");
    }

    @Test
    void keepsIdOfCheckWithOptions() {
        Check check = new Check(
                "sane", new Check.Assertion("a > 0"), Optional.of("b = 1"), 0.95, List.of("a", "b"), Check.OnFail.HOLD);

        assertThat(CheckEventId.of("t1", 7, 0, check, CheckResult.State.PASSED))
                .isEqualTo("c936544f-ad78-3c45-9505-f69c8c48d106");
    }

    private static String computeId(Check.Constraint constraint) {
        Check check = new Check("sane", constraint, Optional.empty(), 1, List.of(), Check.OnFail.ALERT);
        return CheckEventId.of("t1", 7, 3, check, CheckResult.State.FAILED);
    }
}
