package dev.freshet.quality.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.CheckFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ViolationReaderTest {
    private final CheckFixture fixture = new CheckFixture().createTable("t", """
            FROM (VALUES (1, 'a', 'x', 5), (2, 'a', 'x', 50), (3, 'a', 'y', 60), (4, 'b', 'x', 70),
                         (5, NULL, 'x', 80), (6, 'it''s', 'y', 90)) AS rows(id, router, region, cpu)""");

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void returnsViolationsThatMatchPattern() {
        Check.Assertion idle = new Check.Assertion("cpu < 10");
        assertThat(readColumn("id", idle, Map.of())).containsExactlyInAnyOrder(2, 3, 4, 5, 6);
        assertThat(readColumn("id", idle, Map.of("router", new Check.PatternTerm.Equal("a"))))
                .containsExactlyInAnyOrder(2, 3);
        assertThat(readColumn("id", idle, Map.of("router", new Check.PatternTerm.Equal("it's"))))
                .containsExactly(6);
        assertThat(readColumn("id", idle, Map.of("router", new Check.PatternTerm.Null())))
                .containsExactly(5);
        assertThat(readColumn(
                        "id",
                        idle,
                        Map.of(
                                "t.id + 1",
                                new Check.PatternTerm.Between("2", "5"),
                                "region",
                                new Check.PatternTerm.Equal("x"))))
                .containsExactlyInAnyOrder(2, 4);
    }

    @Test
    void evaluatesWholeGroupsBeforeApplyingPattern() {
        Map<String, Check.PatternTerm> pattern = Map.of("region", new Check.PatternTerm.Equal("y"));
        assertThat(readColumn("id", CheckFixture.createDependency("router", "region"), pattern))
                .containsExactly(3);
        assertThat(readColumn("id", new Check.UniqueKey(List.of("router")), pattern))
                .containsExactly(3);
    }

    @Test
    void returnsGroupsOfAggregateCheck() {
        Check.GroupCondition several = new Check.GroupCondition(List.of("upper(router)"), "count(*) > 1");
        assertThat(readColumn("upper(router)", several, Map.of("upper(router)", new Check.PatternTerm.Equal("B"))))
                .containsExactly("B");
        assertThat(readColumn("upper(router)", several, Map.of("region", new Check.PatternTerm.Equal("y"))))
                .containsExactlyInAnyOrder("A", "IT'S");
    }

    @Test
    void rejectsPatternValueOfWrongType() {
        assertThatThrownBy(() -> readColumn(
                        "id", new Check.Assertion("cpu < 10"), Map.of("cpu", new Check.PatternTerm.Equal("high"))))
                .hasMessageContaining("value 'high' is not valid");
    }

    private List<Object> readColumn(String name, Check.Constraint constraint, Map<String, Check.PatternTerm> pattern) {
        CompiledCheck compiled =
                fixture.compileCheck(constraint, pattern.keySet().toArray(String[]::new));
        return ViolationReader.readViolations(fixture.session, compiled, fixture.getInput(), pattern, 10).stream()
                .map(row -> row.get(name))
                .toList();
    }
}
