package dev.freshet.model.directory;

/** What a table has consumed of its external source. It commits together with the rows, so each input loads exactly once. */
public sealed interface IngestState permits IngestState.None, FileIngestState, TopicOffsets {
    IngestState NONE = new None();

    /** The state of a derived table, and of a raw table before its first load. */
    record None() implements IngestState {}
}
