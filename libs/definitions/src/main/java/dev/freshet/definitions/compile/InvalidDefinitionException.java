package dev.freshet.definitions.compile;

import dev.freshet.model.catalog.DefinitionProblem;
import java.util.List;

/** Aborts the analysis of one definition, with all problems found so far. */
final class InvalidDefinitionException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient List<DefinitionProblem> problems;

    InvalidDefinitionException(List<DefinitionProblem> problems) {
        super(problems.toString(), null, false, false);
        this.problems = List.copyOf(problems);
    }

    InvalidDefinitionException(DefinitionProblem problem) {
        this(List.of(problem));
    }

    List<DefinitionProblem> getProblems() {
        return problems;
    }
}
