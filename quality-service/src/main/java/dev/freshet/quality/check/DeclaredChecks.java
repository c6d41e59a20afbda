package dev.freshet.quality.check;

import dev.freshet.analyzer.prune.CorrelationConditions;
import dev.freshet.checks.RuleSet;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The checks that a definition declares. */
public final class DeclaredChecks {
    /** The name prefix of the check that implements a {@code correlate} entry. */
    static final String CORRELATE_PREFIX = "correlate:";

    private DeclaredChecks() {}

    /** Those under {@code checks}, and an assertion for each entry of {@code correlate}. */
    public static List<Check> listChecks(Table table, RuleSet rules) {
        Stream<Check> correlations = table.schema().time().stream()
                .flatMap(time -> new TreeMap<>(rules.correlate())
                        .entrySet().stream()
                                .map(entry -> new Check(
                                        CORRELATE_PREFIX + entry.getKey(),
                                        new Check.Assertion("NOT "
                                                + CorrelationConditions.formatViolation(
                                                        time, entry.getKey(), entry.getValue())),
                                        Optional.empty(),
                                        1,
                                        List.of(),
                                        Check.OnFail.ALERT)));
        return Stream.concat(rules.checks().stream(), correlations).toList();
    }

    /** The constraint's key in a definition. */
    public static String getKind(Check check) {
        if (check.constraint() instanceof Check.Assertion) {
            return check.name().startsWith(CORRELATE_PREFIX) ? "correlate" : "assert";
        }
        if (check.constraint() instanceof Check.FunctionalDependency) {
            return "fd";
        }
        if (check.constraint() instanceof Check.UniqueKey) {
            return "key";
        }
        return check.constraint() instanceof Check.GroupCondition ? "group" : "references";
    }
}
