package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The state of all checks of a table, which is also the quality service's cursor in the table's log.
 *
 * @param version every change up to this table version has been evaluated or is pending
 * @param referencedVersions by table id, the versions that inclusion dependencies were evaluated against
 * @param checks by check name
 * @param unpublishedFailures failures whose events the broker has not acknowledged
 */
public record TableCheckState(
        @JsonProperty("version") long version,
        @JsonProperty("rules") RuleSet rules,
        @JsonProperty("referenced") Map<String, Long> referencedVersions,
        @JsonProperty("checks") Map<String, CheckState> checks,
        @JsonProperty("unannounced") List<CheckResult> unpublishedFailures) {
    public static final TableCheckState INITIAL = new TableCheckState(0, RuleSet.NONE, Map.of(), Map.of(), List.of());

    private Stream<UnresolvedFailure> streamFailures() {
        return checks.values().stream().flatMap(checkState -> checkState.failures().stream());
    }

    /** The failures that hide the newest version from readers. */
    public List<CheckResult> findHoldingFailures(Directory directory) {
        return streamFailures()
                .filter(failure -> failure.isHoldingUpdate(directory))
                .map(UnresolvedFailure::result)
                .toList();
    }

    /** Acknowledges the present failures of {@code checkName}. */
    public TableCheckState withAcknowledgedFailures(String checkName) {
        Map<String, CheckState> updated = new LinkedHashMap<>(checks);
        updated.computeIfPresent(
                checkName,
                (name, check) -> new CheckState(
                        check.pending(),
                        check.failures().stream()
                                .map(UnresolvedFailure::acknowledge)
                                .toList(),
                        check.latestResult()));
        return new TableCheckState(version, rules, referencedVersions, updated, unpublishedFailures);
    }

    /** Adds failures whose events must be published. */
    public TableCheckState withUnpublishedFailures(List<CheckResult> failures) {
        List<CheckResult> all =
                Stream.concat(unpublishedFailures.stream(), failures.stream()).toList();
        return new TableCheckState(version, rules, referencedVersions, checks, all);
    }

    public TableCheckState withPublishedFailures(Set<String> ids) {
        return new TableCheckState(
                version,
                rules,
                referencedVersions,
                checks,
                unpublishedFailures.stream()
                        .filter(result -> !ids.contains(result.id()))
                        .toList());
    }

    /**
     * Whether evaluating the checks on this table version would find no work.
     *
     * @param references the readable versions of {@link RuleSet#findReferencedTables}
     */
    public boolean isUpToDate(Table table, Directory directory, List<Directory> references) {
        if (directory.published().revision() != table.revision()) {
            // The checks belong to a revision that is not published yet.
            return true;
        }
        boolean hasPendingRanges = checks.values().stream()
                .anyMatch(checkState -> !checkState.pending().isEmpty());
        return rules.equals(RuleSet.of(table))
                && (rules.isEmpty()
                        || version >= directory.version()
                        || (!hasPendingRanges && isUnchangedSince(version, directory)))
                && references.size() == referencedVersions.size()
                && references.stream().allMatch(this::isReferenceUnchanged);
    }

    /**
     * The outcome of the checks for one table version.
     *
     * @param latest the newest version, which is needed because a release is a later commit
     */
    public CheckOutcome getOutcome(Table table, Directory directory, Directory latest, List<Directory> references) {
        if (!isUpToDate(table, directory, references)) {
            return new CheckOutcome.Unchecked();
        }
        if (latest.marks()
                .releasedVersion()
                .filter(released -> released < directory.version())
                .isEmpty()) {
            return new CheckOutcome.Checked();
        }
        List<CheckResult> holdingFailures = findHoldingFailures(latest);
        if (!holdingFailures.isEmpty()) {
            return new CheckOutcome.Held(holdingFailures);
        }
        return directory.published().revision() == table.revision()
                ? new CheckOutcome.Unchecked()
                : new CheckOutcome.Checked();
    }

    /** Whether no row has changed since {@code version}. */
    public static boolean isUnchangedSince(long version, Directory directory) {
        return directory.published().stamps().findChangedSince(version).isEmpty();
    }

    private boolean isReferenceUnchanged(Directory reference) {
        Long evaluatedVersion = referencedVersions.get(reference.tableId());
        return evaluatedVersion != null && isUnchangedSince(evaluatedVersion, reference);
    }
}
