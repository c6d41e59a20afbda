package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonValue;

/** How a commit's rows were produced. */
public enum UpdateMethod {
    /** Files were loaded into a raw table. */
    LOAD("load"),
    /** A file's rows were taken out of a raw table. */
    RETRACT("retract"),
    /** The table's SQL ran over all that the ranges read. */
    RECOMPUTE("recompute"),
    /** The SQL's result over the new source rows was added. */
    APPEND("append"),
    /** The new source rows were merged into the stored groups, none of which was removed. */
    MERGE("merge"),
    /** The rows were recomputed together with the table's {@link OperatorState}. */
    BUILD("build"),
    /** The sources' signed deltas were applied through the {@link OperatorState}. */
    DELTA("delta");

    private final String label;

    UpdateMethod(String label) {
        this.label = label;
    }

    /** Its name in commits, in responses and in {@code system.updates}. */
    @JsonValue
    public String getLabel() {
        return label;
    }
}
