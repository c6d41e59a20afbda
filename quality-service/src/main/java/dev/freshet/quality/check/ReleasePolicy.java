package dev.freshet.quality.check;

import dev.freshet.checks.RuleSet;
import dev.freshet.checks.TableCheckState;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import java.util.Optional;

/** Decides which version of a table with hold checks is released to readers. */
final class ReleasePolicy {
    private ReleasePolicy() {}

    /** The release that the check state permits on the newest version, if any. */
    static Optional<Change.Release> findRelease(Table table, Directory directory, TableCheckState state) {
        Optional<Long> released = directory.marks().releasedVersion();
        if (released.isEmpty() || !table.definition().holdsOnFailure()) {
            return released.map(version -> new Change.Release(Optional.empty()));
        }
        if (released.get() >= directory.version()
                || directory.published().revision() != table.revision()
                || !state.rules().equals(RuleSet.of(table))
                || !state.findHoldingFailures(directory).isEmpty()) {
            return Optional.empty();
        }
        // If no unevaluated change follows, the release covers its own commit; otherwise each release would need
        // another.
        long passed = TableCheckState.isUnchangedSince(state.version(), directory)
                ? directory.version() + 1
                : state.version();
        return passed > released.get() ? Optional.of(new Change.Release(Optional.of(passed))) : Optional.empty();
    }
}
