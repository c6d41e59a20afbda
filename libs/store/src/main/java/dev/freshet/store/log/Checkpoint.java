package dev.freshet.store.log;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIngestState;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.IngestState;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.RangeFailure;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.directory.Stamps;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.directory.TableState;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.store.format.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A stored snapshot of a partition directory. A reader replays only the log entries after its version. */
@Json.ListsFeatures
record Checkpoint(
        @JsonProperty("version") long version,
        @JsonProperty("at") Instant at,
        @JsonProperty("published") Rows published,
        @JsonProperty("draft") Optional<Rows> draft,
        @JsonProperty("files") List<FileRecord> files,
        @JsonProperty("nextFileId") Optional<Long> nextFileId,
        @JsonProperty("archivedFiles") Optional<FileIngestState.ArchiveSummary> archivedFiles,
        @JsonProperty("topic") Optional<TopicOffsets> topic,
        @JsonProperty("marks") Watermarks marks) {

    record Rows(
            @JsonProperty("revision") long revision,
            @JsonProperty("schema") Schema schema,
            @JsonProperty("stamps") List<TimeRangeEntry<Long>> stamps,
            @JsonProperty("vectors") List<TimeRangeEntry<SourceVector>> vectors,
            @JsonProperty("failures") List<TimeRangeEntry<RangeFailure>> failures,
            @JsonProperty("objects") List<DataObject> objects,
            @JsonProperty("state") Optional<OperatorState> state) {

        static Rows of(TableContents contents) {
            return new Rows(
                    contents.revision(),
                    contents.schema(),
                    contents.stamps().getByTime().getEntries(),
                    contents.vectors().getEntries(),
                    contents.failures().getEntries(),
                    contents.objects().getAll(),
                    contents.state());
        }

        TableContents toContents() {
            return new TableContents(
                    revision,
                    schema,
                    Stamps.of(stamps),
                    TimeRangeMap.of(vectors),
                    TimeRangeMap.of(failures),
                    ObjectIndex.EMPTY.plus(objects),
                    state);
        }
    }

    private static final long MIN_INTERVAL = 32;
    private static final long MAX_INTERVAL = 1024;
    private static final long ITEMS_PER_COMMIT = 16;

    /** Larger directories are checkpointed less often, so that the amortised cost of a commit is about constant. */
    static boolean isDue(Directory directory) {
        TableContents contents = directory.getWorkingContents();
        long items = (long) directory.getFileState().recentRecords().size()
                + contents.objects().size()
                + contents.stamps().getByTime().size();
        long interval = Math.max(MIN_INTERVAL, Math.min(MAX_INTERVAL, Long.highestOneBit(items / ITEMS_PER_COMMIT)));
        // Log entries hold the statistics of erased rows, and can be deleted only up to a checkpoint.
        return directory.version() % interval == 0
                || directory.version() == directory.marks().getErasureState().version();
    }

    static Checkpoint of(Directory directory) {
        return new Checkpoint(
                directory.version(),
                directory.committedAt(),
                Rows.of(directory.published()),
                directory.draft().map(Rows::of),
                directory.getFileState().recentRecords().stream().toList(),
                Optional.of(directory.getFileState().nextFileId()).filter(id -> id > 0),
                directory.getFileState().summarizeArchive(),
                directory.findTopicOffsets(),
                directory.marks());
    }

    Directory toDirectory(String tableId) {
        IngestState ingestState = topic.isPresent()
                ? topic.get()
                : (files.isEmpty() && nextFileId.isEmpty())
                        ? IngestState.NONE
                        : FileIngestState.of(nextFileId.orElse(0L), files, archivedFiles, version);

        return new Directory(
                tableId,
                version,
                at,
                new TableState(published.toContents(), draft.map(Rows::toContents), marks),
                ingestState);
    }
}
