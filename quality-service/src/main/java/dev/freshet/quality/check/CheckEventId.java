package dev.freshet.quality.check;

import dev.freshet.checks.CheckResult;
import dev.freshet.model.definition.Check;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Derives the id of a check's result, which is also the id of its event. Subscribers deduplicate by this id, so the
 * hashed text is a wire format: its words must not change when Java names do.
 */
final class CheckEventId {
    private CheckEventId() {}

    /** {@code referencedVersion} is that of the table that an inclusion check refers to, and otherwise 0. */
    static String of(String tableId, long version, long referencedVersion, Check check, CheckResult.State state) {
        return CheckResult.computeId(tableId + " " + version + " " + referencedVersion + " " + encodeCheck(check) + " "
                + encodeState(state));
    }

    private static String encodeState(CheckResult.State state) {
        return switch (state) {
            case PASSED -> "PASSED";
            case FAILED -> "FAILED";
            case EMPTY -> "EMPTY";
            case ERROR -> "ERROR";
        };
    }

    private static String encodeCheck(Check check) {
        String onFail = switch (check.onFail()) {
            case ALERT -> "ALERT";
            case HOLD -> "HOLD";
        };
        return "Check[name=" + check.name()
                + ", constraint=" + encodeConstraint(check.constraint())
                + ", where=" + check.where().map(sql -> "Optional[" + sql + "]").orElse("Optional.empty")
                + ", confidence=" + check.confidence()
                + ", by=" + encodeList(check.by())
                + ", onFail=" + onFail + "]";
    }

    private static String encodeConstraint(Check.Constraint constraint) {
        if (constraint instanceof Check.FunctionalDependency dependency) {
            List<String> patterns = dependency.tableau().stream()
                    .map(CheckEventId::encodePattern)
                    .toList();
            return "Dependency[from=" + encodeList(dependency.from()) + ", to=" + encodeList(dependency.to())
                    + ", tableau=" + encodeList(patterns) + "]";
        }
        if (constraint instanceof Check.UniqueKey key) {
            return "Key[attributes=" + encodeList(key.attributes()) + "]";
        }
        if (constraint instanceof Check.GroupCondition aggregate) {
            return "Aggregate[group=" + encodeList(aggregate.group()) + ", having=" + aggregate.having() + "]";
        }
        if (constraint instanceof Check.Inclusion inclusion) {
            return "Inclusion[columns=" + encodeList(inclusion.columns()) + ", table=" + inclusion.table() + ", to="
                    + encodeList(inclusion.to()) + "]";
        }
        return "Assertion[condition=" + ((Check.Assertion) constraint).condition() + "]";
    }

    private static String encodePattern(Map<String, Check.PatternTerm> pattern) {
        return pattern.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + encodeTerm(entry.getValue()))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private static String encodeTerm(Check.PatternTerm term) {
        if (term instanceof Check.PatternTerm.Equal equal) {
            return "Equal[text=" + equal.text() + "]";
        }
        if (term instanceof Check.PatternTerm.Between between) {
            return "Between[from=" + between.from() + ", to=" + between.to() + "]";
        }
        return "Null[]";
    }

    private static String encodeList(List<String> items) {
        return "[" + String.join(", ", items) + "]";
    }
}
