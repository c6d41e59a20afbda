package dev.freshet.tables.incremental;

import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.time.TimeRanges;

/**
 * A change to a table's rows, whose objects are uploaded but not committed.
 *
 * @param changedRanges the partitions to stamp
 */
public record TableEdit(ObjectEdit objects, TimeRanges changedRanges) {
    public static final TableEdit NONE = new TableEdit(ObjectEdit.NONE, TimeRanges.NONE);
}
