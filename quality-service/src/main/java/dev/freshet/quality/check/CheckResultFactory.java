package dev.freshet.quality.check;

import com.google.common.base.Ascii;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import dev.freshet.model.definition.Check;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.engine.CheckedTable;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Creates the results, with their messages, of one evaluation of a check. */
record CheckResultFactory(CheckedTable checked, Check check, Instant at) {
    private static final int MAX_LISTED_PATTERNS = 3;
    private static final int MAX_PATTERN_LENGTH = 200;

    CheckResult createPassed(TimeRanges ranges, ViolationCount count) {
        return count.units() == 0
                ? createResult(
                        CheckResult.State.EMPTY, ranges, count, Optional.empty(), List.of(), "had no rows to evaluate.")
                : createResult(
                        CheckResult.State.PASSED,
                        ranges,
                        count,
                        Optional.empty(),
                        List.of(),
                        "passed: " + formatCount(count) + ".");
    }

    CheckResult createFailed(
            TimeRanges ranges, ViolationCount count, Optional<Tableau> tableau, List<Map<String, Object>> examples) {
        String where = tableau.map(CheckResultFactory::formatPatterns).orElse("");
        return createResult(
                CheckResult.State.FAILED,
                ranges,
                count,
                tableau,
                examples,
                "failed: " + formatCount(count) + where + ".");
    }

    CheckResult createError(TimeRanges ranges, String cause) {
        return createResult(
                CheckResult.State.ERROR,
                ranges,
                ViolationCount.ZERO,
                Optional.empty(),
                List.of(),
                "could not be run. " + cause);
    }

    private String formatCount(ViolationCount count) {
        String units = check.constraint() instanceof Check.GroupCondition ? "groups" : "rows";
        return String.format(Locale.ROOT, "%,d of %,d %s break it", count.violations(), count.units(), units);
    }

    private static String formatPatterns(Tableau tableau) {
        List<String> descriptions = tableau.patterns().stream()
                .filter(pattern -> !pattern.values().isEmpty())
                .map(pattern -> pattern.values().entrySet().stream()
                        .map(entry -> entry.getKey()
                                + (entry.getValue() instanceof Map<?, ?> range
                                        ? " from " + range.get("from") + " to " + range.get("to")
                                        : " = " + entry.getValue()))
                        .collect(Collectors.joining(" and ")))
                .map(description -> Ascii.truncate(description, MAX_PATTERN_LENGTH, "..."))
                .toList();
        String listed = descriptions.stream().limit(MAX_LISTED_PATTERNS).collect(Collectors.joining("; "));
        return descriptions.isEmpty()
                ? ""
                : ", where " + listed
                        + (descriptions.size() > MAX_LISTED_PATTERNS || !tableau.complete() ? "; and elsewhere" : "");
    }

    /** The id is derived from the evaluated input, so two replicas produce the same event id. */
    private CheckResult createResult(
            CheckResult.State state,
            TimeRanges ranges,
            ViolationCount count,
            Optional<Tableau> tableau,
            List<Map<String, Object>> examples,
            String outcome) {
        long version = checked.directory().version();
        long referencedVersion = checked.findReferenced(check)
                .map(other -> other.directory().version())
                .orElse(0L);
        return new CheckResult(
                CheckEventId.of(checked.table().id(), version, referencedVersion, check, state),
                check.name(),
                DeclaredChecks.getKind(check),
                version,
                at,
                state,
                ranges.intersect(checked.getExtent()).isEmpty() ? ranges : ranges.intersect(checked.getExtent()),
                count,
                check.confidence(),
                tableau,
                examples,
                "The check '" + check.name() + "' on '" + checked.table().name() + "' " + outcome);
    }
}
