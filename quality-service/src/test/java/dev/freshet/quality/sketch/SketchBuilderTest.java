package dev.freshet.quality.sketch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Check;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.CheckFixture;
import dev.freshet.quality.GroupDistribution;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SketchBuilderTest {
    private static final int OBJECT_COUNT = 4;

    private final CheckFixture fixture = new CheckFixture();

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @EnumSource
    void estimatesConfidenceOfAnyRange(GroupDistribution shape) {
        fixture.createTable("t", shape.buildQuery());
        SketchBuilder sketchBuilder = SketchBuilder.of(fixture.compileCheck(CheckFixture.createDependency("x", "y")))
                .orElseThrow();
        List<ObjectSketch> sketches = buildSketches(sketchBuilder);
        TimeRange part = new TimeRange(Instant.ofEpochSecond(7_000), Instant.ofEpochSecond(50_000));
        for (TimeRange range : List.of(TimeRange.ALL, part)) {
            double expected = GroupDistribution.computeExpectedConfidence(
                    fixture.session, "FROM t WHERE " + Sql.formatRangeCondition("seen_at", TimeRanges.of(range)));
            assertThat(sketchBuilder
                            .mergeSketches(sketches, range)
                            .estimateViolations()
                            .getConfidence()
                            .orElseThrow())
                    .isCloseTo(expected, within(0.05));
        }
        assertThat(sketchBuilder
                        .mergeSketches(sketches, part)
                        .estimateViolations()
                        .units())
                .isCloseTo(43_000, within(1_500L));
    }

    @Test
    void countsViolationsAcrossObjectsExactly() {
        fixture.createTable(
                "t",
                "SELECT make_timestamp(i * 1000000) AS seen_at, i % 100 AS x, i // 45000 AS y FROM range(60000) AS n(i)");
        Map.of(
                        CheckFixture.createDependency("x", "y"),
                        15_000,
                        new Check.UniqueKey(List.of("x")),
                        59_900,
                        new Check.Assertion("x >= 10"),
                        6_000)
                .forEach((constraint, violations) -> {
                    SketchBuilder sketchBuilder =
                            SketchBuilder.of(fixture.compileCheck(constraint)).orElseThrow();
                    assertThat(sketchBuilder
                                    .mergeSketches(buildSketches(sketchBuilder), TimeRange.ALL)
                                    .estimateViolations())
                            .isEqualTo(new ViolationCount(60_000, violations));
                });
    }

    /** Each sketch is encoded and decoded. */
    private List<ObjectSketch> buildSketches(SketchBuilder sketchBuilder) {
        return IntStream.range(0, OBJECT_COUNT)
                .mapToObj(object -> sketchBuilder.buildSketch(
                        fixture.session,
                        CheckInput.of("FROM t WHERE epoch(seen_at)::BIGINT // "
                                + GroupDistribution.ROW_COUNT / OBJECT_COUNT + " = " + object),
                        new SplittableRandom(object).nextLong()))
                .map(summary -> ObjectSketch.decode(summary.encode()))
                .toList();
    }
}
