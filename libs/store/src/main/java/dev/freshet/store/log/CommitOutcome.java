package dev.freshet.store.log;

import dev.freshet.model.directory.Directory;

/** The result of a commit attempt. */
public sealed interface CommitOutcome {
    /** The commit is in the log, and produced {@code directory}. */
    record Committed(Directory directory) implements CommitOutcome {}

    /** The commit is not in the log and never will be, so the objects written for it may be deleted. */
    record Conflict(String reason) implements CommitOutcome {}

    /**
     * The commit may be in the log, now or later. The caller must delete nothing, and must read the directory again.
     */
    record Unknown(String reason) implements CommitOutcome {}
}
