package dev.freshet.model.directory;

import dev.freshet.model.catalog.Table;
import java.util.List;
import java.util.Optional;

/** Hides the updates of a table with {@code on_fail: hold} checks from readers until the checks pass. */
public final class ReleaseGate {
    private ReleaseGate() {}

    /** The steps that a commit which changes rows must include, so that even the first such commit is held. */
    public static List<Change> getRequiredChanges(Table table, Directory directory) {
        return table.definition().holdsOnFailure()
                        && directory.marks().releasedVersion().isEmpty()
                ? List.of(new Change.Release(Optional.of(directory.version())))
                : List.of();
    }
}
