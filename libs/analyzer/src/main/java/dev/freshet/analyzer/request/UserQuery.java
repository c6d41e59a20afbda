package dev.freshet.analyzer.request;

import dev.freshet.analyzer.validation.ValidatedQuery;
import java.util.List;

/**
 * The validated SQL of a request.
 *
 * @param validated its parameters are numbered from 1, also if the user named them
 * @param parameterNames the names in order of parameter number; empty if the parameters are positional
 */
public record UserQuery(ExplainMode mode, ValidatedQuery validated, List<String> parameterNames) {
    /** Whether the result is the query's rows or its plan. */
    public enum ExplainMode {
        ROWS,
        EXPLAIN,
        EXPLAIN_ANALYZE
    }
}
