package dev.freshet.definitions.testing;

import dev.freshet.definitions.yaml.DefinitionTestCase;
import dev.freshet.model.catalog.DefinitionProblem;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The result of one test. Rows are formatted for a reader.
 *
 * @param problem why the test could not run
 * @param missingRows expected rows that the result lacks
 * @param unexpectedRows rows of the result that are not expected
 */
public record TestOutcome(
        DefinitionTestCase test,
        Optional<DefinitionProblem> problem,
        List<String> missingRows,
        List<String> unexpectedRows) {
    public boolean isPassed() {
        return problem.isEmpty() && missingRows.isEmpty() && unexpectedRows.isEmpty();
    }

    /** One line for the problem, or for each row that differs. */
    public List<String> describeDifferences() {
        return Stream.of(
                        problem.stream().map(DefinitionProblem::toString),
                        missingRows.stream().map(row -> "missing     " + row),
                        unexpectedRows.stream().map(row -> "unexpected  " + row))
                .flatMap(lines -> lines)
                .toList();
    }
}
