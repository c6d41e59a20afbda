package dev.freshet.definitions.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.definitions.TestCatalogs;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.definitions.yaml.TestFileParser;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTestRunnerTest {
    private static final DefinitionTestRunner RUNNER = new DefinitionTestRunner(
            TestCatalogs.ENGINE,
            TestCatalogs.apply(
                    TestCatalogs.createThreeLevels(),
                    "staged",
                    "view: SELECT router, octets FROM polls",
                    "shapes",
                    "SELECT router, sum(octets) / 3 AS third, list(octets ORDER BY octets) AS all_octets, {'n': count(*)} AS s, json_object('r', router) AS j FROM staged GROUP BY ALL"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        daily  | {hourly: [{slot: 2025-01-01T23:30-02:00, octets: 2}, {slot: 2025-01-02 05:00}]} | [{day: 2025-01-02, octets: 2}]   |
        daily  | {polls: [{polled: 2025-01-01 10:00, octets: 2}, {polled: 2025-01-01 11:00, octets: 3}]} | [{octets: 5}]          |
        daily  | {}                                                    | []                                                      |
        daily  | {polls: [{polled: 2025-01-01}]}                       | [{octets: null}]                                        |
        shapes | {staged: [{router: a, octets: 1}]}                    | [{third: 0.33333333333, all_octets: [1], s: {n: 1}, j: {r: a}}] |
        shapes | {polls: [{router: a, octets: 3}, {router: b, octets: 3}]} | [{third: 1}, {router: a}]                           |
        daily  | {polls: [{polled: 2025-01-01, octets: 2}]}            | [{octets: 3}]                | missing     octets: 3, unexpected  octets: 2
        staged | {polls: [{router: a}, {router: a}]}                   | [{router: a}]                | unexpected  router: a
        staged | {polls: [{router: 'null'}]}                           | [{router: null}]             | missing     router: null, unexpected  router: 'null'
        daily  | {polls: [{octet: 2}]}                                 | []                           | t.yaml:2: 'polls' has no column 'octet'. Did you mean 'octets'?
        daily  | {}                                                    | [{dai: 1}]                   | t.yaml:3: 'daily' has no column 'dai'. Did you mean 'day'?
        daily  | {}                                                    | [{octets: 2.4}]              | t.yaml:3: The column 'octets' of 'daily' is HUGEINT, which cannot hold '2.4'.
        daily  | {pols: []}                                            | []                           | t.yaml:2: There is no valid table or view 'pols'. Did you mean 'polls'?
        daily  | {hourly: [], polls: []}                               | []                           | t.yaml:2: `given` has rows for 'polls', which this test does not read. It reads: hourly.
        polls  | {}                                                    | []                           | t.yaml:1: 'polls' is a raw table. Only a derived table or a view can have tests.
        """)
    void reportsDifferencesAndInvalidTests(String table, String given, String expected, @Nullable String differences) {
        TestFileParser.ParsedTests parsed = TestFileParser.parse(
                new DefinitionFile(table, "t.yaml", "a test:\n  given: " + given + "\n  expect: " + expected));
        assertThat(parsed.problems()).isEmpty();

        TestOutcome outcome = RUNNER.run(parsed.tests().get(0));

        assertThat(String.join(", ", outcome.describeDifferences()))
                .isEqualTo(Objects.requireNonNullElse(differences, ""));
        assertThat(outcome.isPassed()).isEqualTo(differences == null);
    }

    @Test
    void rejectsCyclicValue() {
        assertThat(TestFileParser.parse(new DefinitionFile("daily", "t.yaml", "a: {expect: [{octets: &x [*x, *x]}]}"))
                        .problems())
                .isNotEmpty();
    }
}
