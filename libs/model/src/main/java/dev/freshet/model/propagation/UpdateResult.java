package dev.freshet.model.propagation;

import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.time.TimeRanges;
import java.util.Optional;

/**
 * New rows for some ranges of a derived table, in objects that are uploaded but not committed.
 *
 * @param edit removes the old rows and adds the new ones
 * @param changedRanges the partitions whose rows changed; if there are none, {@code edit} is empty
 * @param stateChange for an update by key, the step that sets or advances the operator state
 */
public record UpdateResult(
        TimeRanges ranges,
        ObjectEdit edit,
        TimeRanges changedRanges,
        Optional<Change> stateChange,
        Commit.WorkStatistics work) {}
