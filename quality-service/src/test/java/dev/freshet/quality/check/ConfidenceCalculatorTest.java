package dev.freshet.quality.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.CheckFixture;
import dev.freshet.quality.GroupDistribution;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ConfidenceCalculatorTest {
    private static final String HOUR = "date_trunc('hour', seen_at)";

    private final CheckFixture fixture = new CheckFixture();

    @AfterEach
    void close() {
        fixture.close();
    }

    /** The expected counts were computed independently, with Python's standard library. */
    @ParameterizedTest
    @CsvSource({
        "Condition MeasureName, HospitalType, 26",
        "HospitalName, ZipCode, 29",
        "HospitalName, PhoneNumber, 33",
        "MeasureCode, MeasureName, 36",
        "MeasureCode, Stateavg, 46",
        "ProviderNumber, HospitalName, 24",
        "MeasureCode, Condition, 32",
        "HospitalName, Address1, 30",
        "HospitalName, HospitalOwner, 27",
        "HospitalName, ProviderNumber, 28",
        "HospitalName PhoneNumber HospitalOwner, State, 21",
        "City, CountyName, 36",
        "ZipCode, EmergencyService, 26",
        "HospitalName, City, 32",
        "MeasureName, MeasureCode, 29"
    })
    void countsViolationsOfHospitalDependencies(String from, String to, long removed) {
        fixture.createTable("t", CheckFixture.HOSPITAL);
        assertThat(fixture.countViolations(CheckFixture.createDependency(from, to)))
                .isEqualTo(new ViolationCount(1000, removed));
    }

    @Test
    void groupsNullsAndAcceptsNullConditions() {
        fixture.createTable(
                        "t", "FROM (VALUES (NULL, 1), (NULL, NULL), (NULL, NULL), ('a', 7), ('b', 1)) AS rows(x, y)")
                .createTable("other", "FROM (VALUES ('a'), (NULL)) AS rows(x)");
        assertThat(fixture.countViolations(CheckFixture.createDependency("x", "y")))
                .isEqualTo(new ViolationCount(5, 1));
        assertThat(fixture.countViolations(new Check.UniqueKey(List.of("x")))).isEqualTo(new ViolationCount(5, 2));
        assertThat(fixture.countViolations(new Check.GroupCondition(List.of("x"), "count(*) < 3")))
                .isEqualTo(new ViolationCount(3, 1));
        assertThat(fixture.countViolations(new Check.Assertion("y < 5"))).isEqualTo(new ViolationCount(5, 1));
        assertThat(fixture.countViolations(new Check.Inclusion(List.of("x"), "other", List.of("x"))))
                .isEqualTo(new ViolationCount(5, 1));
    }

    @Test
    void appliesTableauPatterns() {
        fixture.createTable(
                "t",
                "FROM (VALUES ('a', 1), ('a', 1), ('a', 2), ('b', 1), ('b', 2), (NULL, 3), (NULL, 4)) AS rows(x, y)");
        Check.PatternTerm a = new Check.PatternTerm.Equal("a");
        assertThat(countWithTableau(List.of(Map.of("x", a)))).isEqualTo(new ViolationCount(3, 1));
        assertThat(countWithTableau(List.of(Map.of("x", a, "y", new Check.PatternTerm.Equal("2")))))
                .isEqualTo(new ViolationCount(3, 2));
        assertThat(countWithTableau(List.of(Map.of("x", a), Map.of("x", new Check.PatternTerm.Null()))))
                .isEqualTo(new ViolationCount(5, 2));
        assertThat(countWithTableau(List.of(Map.of("x", new Check.PatternTerm.Between("a", "b")))))
                .isEqualTo(new ViolationCount(5, 2));
    }

    @Test
    void acceptsColumnNamedLikeKeyword() {
        fixture.createTable("t", "SELECT 1 AS \"order\"");

        assertThat(fixture.countViolations(new Check.UniqueKey(List.of("Order"))))
                .isEqualTo(new ViolationCount(1, 0));
    }

    @Test
    void comparesNonNumericTextWithNumbers() {
        fixture.createTable("t", "SELECT 'r1' AS router").createTable("other", "SELECT 7 AS id");

        assertThat(fixture.countViolations(new Check.Inclusion(List.of("router"), "other", List.of("id"))))
                .isEqualTo(new ViolationCount(1, 1));
    }

    @Test
    void appliesWhereCondition() {
        fixture.createTable("t", "SELECT i % 2 AS x FROM range(10) AS numbers(i)");
        CompiledCheck compiled = fixture.compileCheck(new Check(
                "c", new Check.UniqueKey(List.of("x")), Optional.of("x = 1"), 1, List.of(), Check.OnFail.ALERT));
        assertThat(ConfidenceCalculator.countViolations(fixture.session, compiled, fixture.getInput()))
                .isEqualTo(new ViolationCount(5, 4));
    }

    @Test
    void hasNoConfidenceForEmptyInput() {
        fixture.createTable("t", "SELECT TIMESTAMP '2025-01-01' AS seen_at, 1 AS x WHERE false")
                .createTable("other", "SELECT 1 AS x");
        for (Check.Constraint constraint : List.of(
                new Check.UniqueKey(List.of("x")),
                new Check.FunctionalDependency(List.of(), List.of("x"), List.of()),
                new Check.GroupCondition(List.of(), "count(*) > 0"),
                new Check.GroupCondition(List.of("x", HOUR), "count(*) > 0"),
                new Check.Inclusion(List.of("x"), "other", List.of("x")),
                new Check.Assertion("x > 0"))) {
            assertThat(fixture.countViolations(constraint).getConfidence())
                    .as("%s", constraint)
                    .isEmpty();
            assertThat(ConfidenceCalculator.estimateBySampling(
                                    fixture.session, fixture.compileCheck(constraint), fixture.getInput(), 0.1, 0.1)
                            .confidence())
                    .isEmpty();
        }
    }

    @Test
    void expectsSourceInEverySlotAfterItsFirst() {
        // Nobody reports in hour 3; b begins in hour 1 and misses hour 4; c stops after hour 0.
        fixture.createTable("t", """
                SELECT TIMESTAMP '2025-01-01 00:10:00' + to_hours(unnest(hours)) AS seen_at, x
                FROM (VALUES ('a', [0, 1, 2, 4, 5]), ('b', [1, 2, 5]), ('c', [0])) AS rows(x, hours)""");
        assertThat(fixture.countViolations(new Check.GroupCondition(List.of("x", HOUR), "count(*) >= 1")))
                .isEqualTo(new ViolationCount(17, 8));
        assertThat(fixture.countViolations(new Check.GroupCondition(List.of("x", HOUR), "count(*) <= 1")))
                .isEqualTo(new ViolationCount(9, 0));
    }

    @ParameterizedTest
    @EnumSource
    void staysWithinSamplingErrorBound(GroupDistribution shape) {
        fixture.createTable("t", shape.buildQuery());
        double expected = GroupDistribution.computeExpectedConfidence(fixture.session, "FROM t");
        CompiledCheck compiled = fixture.compileCheck(CheckFixture.createDependency("x", "y"));
        for (int seed = 0; seed < 10; seed++) {
            fixture.session.execute("SELECT setseed(" + seed / 10.0 + ")");
            ConfidenceCalculator.Estimate estimate =
                    ConfidenceCalculator.estimateBySampling(fixture.session, compiled, fixture.getInput(), 0.03, 0.01);
            assertThat(estimate.error()).contains(0.03);
            assertThat(estimate.units()).isEqualTo(GroupDistribution.ROW_COUNT);
            assertThat(estimate.confidence().orElseThrow()).isCloseTo(expected, within(0.03));
        }
    }

    @Test
    void samplesKeysAssertionsAndInclusions() {
        fixture.createTable("t", GroupDistribution.PAIRS.buildQuery())
                .createTable("other", "SELECT range AS x FROM range(3000)");
        fixture.session.execute("SELECT setseed(0)");
        Map.of(
                        new Check.UniqueKey(List.of("x")), 0.5,
                        new Check.Assertion("x < 6000"), 0.2,
                        new Check.Inclusion(List.of("x"), "other", List.of("x")), 0.1)
                .forEach((constraint, expected) -> assertThat(ConfidenceCalculator.estimateBySampling(
                                        fixture.session,
                                        fixture.compileCheck(constraint),
                                        fixture.getInput(),
                                        0.03,
                                        0.0001)
                                .confidence()
                                .orElseThrow())
                        .isCloseTo(expected, within(0.03)));
    }

    private ViolationCount countWithTableau(List<Map<String, Check.PatternTerm>> tableau) {
        return fixture.countViolations(new Check.FunctionalDependency(List.of("x"), List.of("y"), tableau));
    }
}
