package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.model.topic.PartitionOffsets;
import dev.freshet.model.topic.TopicIdentity;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One step of a commit. Steps that concern rows apply to the directory's working contents. */
public sealed interface Change {
    /** Applies the step to a directory that already has the commit's version. */
    Directory applyTo(Directory directory);

    /** The reason why the step cannot be committed on {@code directory}, if any. */
    default Optional<String> findConflict(Directory directory) {
        return Optional.empty();
    }

    /** The objects that the step adds to the directory. */
    default List<DataObject> getNewObjects() {
        return List.of();
    }

    private static Optional<String> findFenceConflict(List<DataObject> objects, Directory directory) {
        return objects.stream()
                .filter(object -> DataObject.parseBaseVersion(object.key())
                        < Math.max(
                                directory.marks().fence(),
                                directory.marks().getErasureState().version()))
                .findFirst()
                .map(object -> object.key() + " was written before a garbage collection or an erasure");
    }

    /**
     * Opens a revision. The first is published immediately. A later one is a draft that starts with the published rows,
     * so that ranges which cannot be recomputed keep theirs. If the time column differs, it starts empty.
     */
    @JsonTypeName("Begin")
    record BeginRevision(
            @JsonProperty("revision") long revision,
            @JsonProperty("schema") Schema schema) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            TableContents published = directory.published();
            boolean hasSameTimeColumn = schema.findTimeColumn()
                    .map(Column::id)
                    .equals(published.schema().findTimeColumn().map(Column::id));
            TableContents revisionContents =
                    TableContents.begin(revision, schema, hasSameTimeColumn ? published.objects() : ObjectIndex.EMPTY);
            return published.revision() == 0
                    ? directory.withContents(revisionContents, Optional.empty())
                    : directory.withContents(published, Optional.of(revisionContents));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return revision > directory.getWorkingContents().revision()
                    ? Optional.empty()
                    : Optional.of("revision " + directory.getWorkingContents().revision() + " has begun");
        }
    }

    /** Publishes the draft, if there is one, with the old stamps. A {@link Stamp} of what differs must follow. */
    @JsonTypeName("Publish")
    record Publish() implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withContents(
                    directory
                            .getWorkingContents()
                            .withStamps(directory.published().stamps()),
                    Optional.empty());
        }
    }

    /** Removes the objects whose keys are in {@code removed}, and adds {@code added}. */
    @JsonTypeName("Swap")
    record ReplaceObjects(
            @JsonProperty("removed") List<String> removed,
            @JsonProperty("added") List<DataObject> added) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(contents ->
                    contents.withObjects(contents.objects().minus(removed).plus(added)));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            ObjectIndex objects = directory.getWorkingContents().objects();
            return removed.stream()
                    .filter(key -> !objects.contains(key))
                    .findFirst()
                    .map(key -> "another commit replaced " + key)
                    .or(() -> added.stream()
                            .filter(object -> objects.contains(object.key()))
                            .findFirst()
                            .map(object -> object.key() + " is committed already"))
                    .or(() -> findFenceConflict(added, directory));
        }

        @Override
        public List<DataObject> getNewObjects() {
            return added;
        }
    }

    /** Adds rows to the deletion vectors of objects, by key. */
    @JsonTypeName("DeleteRows")
    record DeleteRows(@JsonProperty("rows") Map<String, RowSet> rows) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(contents -> {
                List<DataObject> edited = rows.entrySet().stream()
                        .map(entry -> contents.objects()
                                .find(entry.getKey())
                                .orElseThrow()
                                .deleteRows(entry.getValue()))
                        .toList();
                return contents.withObjects(
                        contents.objects().minus(List.copyOf(rows.keySet())).plus(edited));
            });
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            ObjectIndex objects = directory.getWorkingContents().objects();
            return rows.entrySet().stream()
                    .filter(entry -> objects.find(entry.getKey())
                            .map(object -> object.getDeletedRows().intersects(entry.getValue()))
                            .orElse(true))
                    .findFirst()
                    .map(entry -> "another commit removed rows of " + entry.getKey());
        }
    }

    /** Replaces the table's operator state. It follows the {@link MarkComputed} of the state's coverage. */
    @JsonTypeName("SetState")
    record SetState(@JsonProperty("state") OperatorState state) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(contents -> contents.withState(Optional.of(state)));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return findFenceConflict(getNewObjects(), directory);
        }

        @Override
        public List<DataObject> getNewObjects() {
            return state.streamObjects().toList();
        }
    }

    /** Moves the operator state to newer source versions, with one edit for each operator. See {@link OperatorState} for the components. */
    @JsonTypeName("AdvanceState")
    record AdvanceState(
            @JsonProperty("vector") SourceVector vector,
            @JsonProperty("coverage") TimeRanges coverage,
            @JsonProperty("sources") Map<String, OperatorState.SourceHistory> sources,
            @JsonProperty("edits") List<ObjectEdit> edits)
            implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            OperatorState state = directory.getWorkingContents().state().orElseThrow();
            List<List<DataObject>> objects = IntStream.range(0, edits.size())
                    .mapToObj(i -> edits.get(i).applyTo(state.objects().get(i)))
                    .toList();
            return new SetState(new OperatorState(state.fingerprint(), vector, coverage, sources, objects))
                    .applyTo(directory);
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return directory.getWorkingContents().state().isEmpty()
                    ? Optional.of("another commit dropped the operator state")
                    : findFenceConflict(getNewObjects(), directory);
        }

        @Override
        public List<DataObject> getNewObjects() {
            return edits.stream().flatMap(edit -> edit.added().stream()).toList();
        }
    }

    /** Removes the operator state. The table's rows stay, and are updated by time until state is built again. */
    @JsonTypeName("DropState")
    record DropState() implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(contents -> contents.withState(Optional.empty()));
        }
    }

    /** The rows of these partitions changed, possibly to none. Their stamp becomes the commit's version. */
    @JsonTypeName("Stamp")
    record Stamp(@JsonProperty("ranges") TimeRanges ranges) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(
                    contents -> contents.withStamps(contents.stamps().with(ranges, directory.version())));
        }
    }

    /** Replaces the stamps in each range by their maximum, so that no change is hidden. */
    @JsonTypeName("MergeStamps")
    record MergeStamps(@JsonProperty("ranges") TimeRanges ranges) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            Stamps stamps = directory.getWorkingContents().stamps();
            for (TimeRange range : ranges.ranges()) {
                long maxStamp = stamps.getByTime().findOverlapping(range).stream()
                        .mapToLong(TimeRangeEntry::value)
                        .max()
                        .orElse(0);
                stamps = stamps.with(TimeRanges.of(range), maxStamp);
            }
            Stamps merged = stamps;
            return directory.withWorking(contents -> contents.withStamps(merged));
        }
    }

    /** These ranges were computed from exactly the source versions in the vector. */
    @JsonTypeName("Computed")
    record MarkComputed(
            @JsonProperty("ranges") TimeRanges ranges,
            @JsonProperty("vector") SourceVector vector) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(
                    contents -> contents.withVectors(contents.vectors().with(ranges, vector))
                            .withFailures(contents.failures().without(ranges))
                            .withoutStateCoverage(ranges));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return directory.getWorkingContents().vectors().findWithin(ranges).stream()
                    .filter(run -> !vector.covers(run.value()))
                    .findFirst()
                    .map(run -> run.range() + " was computed from newer sources");
        }
    }

    /**
     * No source range that {@code ranges} read changed up to {@code vector}. Advancing keeps the number of distinct
     * vectors small.
     */
    @JsonTypeName("Advance")
    record AdvanceVectors(
            @JsonProperty("ranges") TimeRanges ranges,
            @JsonProperty("vector") SourceVector vector) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(contents -> {
                TimeRangeMap<SourceVector> vectors = contents.vectors();
                for (TimeRangeEntry<SourceVector> run : contents.vectors().findWithin(ranges)) {
                    vectors = vectors.with(run.range(), run.value().max(vector));
                }
                return contents.withVectors(vectors);
            });
        }
    }

    /** These ranges could not be computed, and keep their rows. */
    @JsonTypeName("Failed")
    record MarkFailed(
            @JsonProperty("ranges") TimeRanges ranges,
            @JsonProperty("failure") RangeFailure failure) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(
                    contents -> contents.withFailures(contents.failures().with(ranges, failure)));
        }
    }

    /** Stores file records of a raw table, replacing those with the same file numbers. Use {@link FileIngestState#buildChanges}. */
    @JsonTypeName("RecordFiles")
    record RecordFiles(@JsonProperty("files") List<FileRecord> files) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withIngestState(directory.getFileState().withRecords(files, directory.version()));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return findFenceConflict(
                    files.stream()
                            .filter(file -> !file.rejects()
                                    .equals(directory
                                            .getFileState()
                                            .recentRecords()
                                            .findById(file.id())
                                            .flatMap(FileRecord::rejects)))
                            .flatMap(file -> file.rejects().stream())
                            .toList(),
                    directory);
        }

        @Override
        public List<DataObject> getNewObjects() {
            return files.stream().flatMap(file -> file.rejects().stream()).toList();
        }
    }

    /** Sets aside the file ids below {@code nextFileId}, so that a load by another replica can use them without a conflict. */
    @JsonTypeName("ReserveFileIds")
    record ReserveFileIds(@JsonProperty("nextFileId") long nextFileId) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withIngestState(directory.getFileState().withNextFileId(nextFileId));
        }
    }

    /** Copies archived records back into the recent ones, unchanged, so that a following {@link RecordFiles} can replace them. */
    @JsonTypeName("UnarchiveFiles")
    record UnarchiveFiles(@JsonProperty("files") List<FileRecord> files) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withIngestState(directory.getFileState().withUnarchivedRecords(files));
        }
    }

    /** Replaces the recent file records, and the segments with the keys {@code removed}, by the segments {@code added}. */
    @JsonTypeName("ArchiveFiles")
    record ArchiveFiles(
            @JsonProperty("removed") List<String> removed,
            @JsonProperty("added") List<DataObject> added) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withIngestState(directory.getFileState().withArchivedRecords(removed, added));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return findFenceConflict(added, directory);
        }

        @Override
        public List<DataObject> getNewObjects() {
            return added;
        }
    }

    /** Raises the floor. Expiry does not count as a change of rows, so it has no stamp. */
    @JsonTypeName("Expire")
    record Expire(@JsonProperty("floor") Instant floor) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            Watermarks marks = directory.marks();
            ExpiryState expiry = new ExpiryState(
                    Optional.of(directory.version()),
                    marks.expiry().incompleteBefore(),
                    marks.expiry().sourceFloors());
            return floor.isAfter(marks.floor()) ? directory.withMarks(marks.withFloor(floor, expiry)) : directory;
        }
    }

    /** Lowers the floor, or the time before which rows may be missing. See {@link ExpiryState} for the components. */
    @JsonTypeName("Restore")
    record RestoreFloor(
            @JsonProperty("floor") Instant floor,
            @JsonProperty("lastExpiryVersion") Optional<Long> lastExpiryVersion,
            @JsonProperty("incompleteBefore") Optional<Instant> incompleteBefore)
            implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            Watermarks marks = directory.marks();
            return directory.withMarks(marks.withFloor(
                    floor,
                    new ExpiryState(
                            lastExpiryVersion, incompleteBefore, marks.expiry().sourceFloors())));
        }
    }

    /** Sets {@link ExpiryState#sourceFloors}. */
    @JsonTypeName("SourceFloors")
    record SetSourceFloors(@JsonProperty("floors") Map<String, Instant> floors) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            Watermarks marks = directory.marks();
            ExpiryState expiry =
                    new ExpiryState(marks.expiry().lastVersion(), marks.expiry().incompleteBefore(), floors);
            return directory.withMarks(marks.withFloor(marks.floor(), expiry));
        }
    }

    /** Removes the source vectors of these ranges, which makes them stale. */
    @JsonTypeName("Invalidate")
    record Invalidate(@JsonProperty("ranges") TimeRanges ranges) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withWorking(contents ->
                    contents.withVectors(contents.vectors().without(ranges)).withoutStateCoverage(ranges));
        }
    }

    /** Records a {@link Notice} at the commit's time, or without {@code message} removes the notice of {@code kind}. */
    @JsonTypeName("Notify")
    record Notify(
            @JsonProperty("kind") String kind,
            @JsonProperty("message") Optional<String> message) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory
                    .marks()
                    .withNotice(kind, message.map(text -> new Notice(kind, text, directory.committedAt()))));
        }
    }

    /** Sets {@link Watermarks#waitingSince}. */
    @JsonTypeName("WaitingSince")
    record SetWaitingSince(@JsonProperty("time") Optional<Instant> time) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory.marks().withWaitingSince(time));
        }
    }

    /** Sets the safe edge. */
    @JsonTypeName("SafeEdge")
    record SetSafeEdge(@JsonProperty("edge") Optional<Instant> edge) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory.marks().withSafeEdge(edge));
        }
    }

    /** Records a feed's assertion that no row before {@code before} will arrive. The punctuation never decreases. */
    @JsonTypeName("Punctuate")
    record Punctuate(@JsonProperty("before") Instant before) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            Instant latest = Times.max(before, directory.marks().punctuation().orElse(before));
            return directory.withMarks(directory.marks().withPunctuation(Optional.of(latest)));
        }
    }

    /** Sets or clears the reason why a feed cannot be listed or loaded. */
    @JsonTypeName("Fault")
    record SetFeedError(@JsonProperty("cause") Optional<String> cause) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory.marks().withFeedError(cause));
        }
    }

    /** Sets whether unloaded files may contain old rows. */
    @JsonTypeName("Backlog")
    record SetBacklog(@JsonProperty("waiting") boolean waiting) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory.marks().withBacklog(waiting));
        }
    }

    /** Sets the version that readers and dependents see; with none, they see the newest. */
    @JsonTypeName("Release")
    record Release(@JsonProperty("version") Optional<Long> version) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory.marks().withReleasedVersion(version));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            long minVersion =
                    directory.marks().releasedVersion().orElse(directory.marks().fence());
            return version.filter(released -> released < minVersion)
                    .map(released -> "readers have seen version " + minVersion);
        }
    }

    /**
     * Makes versions before {@code version} unreadable, and rejects later commits of objects whose base version is
     * before it.
     */
    @JsonTypeName("Fence")
    record Fence(@JsonProperty("version") long version) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withMarks(directory
                    .marks()
                    .withFence(Math.max(version, directory.marks().fence())));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            return directory
                    .marks()
                    .releasedVersion()
                    .filter(released -> released < version)
                    .map(released -> "readers still see version " + released);
        }
    }

    /** Starts reading a topic, with no partitions yet. The rejects of an earlier topic stay. */
    @JsonTypeName("OpenTopic")
    record OpenTopic(@JsonProperty("identity") TopicIdentity identity) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withIngestState(new TopicOffsets(
                    identity,
                    List.of(),
                    directory.findTopicOffsets().map(TopicOffsets::rejects).orElse(List.of())));
        }
    }

    /** Replaces or adds the offsets of some partitions of the open topic. */
    @JsonTypeName("RecordOffsets")
    record RecordOffsets(@JsonProperty("partitions") List<PartitionOffsets> partitions) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            return directory.withIngestState(
                    directory.findTopicOffsets().orElseThrow().withPartitions(partitions));
        }
    }

    /** Replaces {@link TopicOffsets#rejects}. */
    @JsonTypeName("SetTopicRejects")
    record SetTopicRejects(@JsonProperty("objects") List<DataObject> objects) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            TopicOffsets offsets = directory.findTopicOffsets().orElseThrow();
            return directory.withIngestState(new TopicOffsets(offsets.identity(), offsets.partitions(), objects));
        }

        @Override
        public Optional<String> findConflict(Directory directory) {
            List<DataObject> current =
                    directory.findTopicOffsets().orElseThrow().rejects();
            return findFenceConflict(
                    objects.stream().filter(object -> !current.contains(object)).toList(), directory);
        }

        @Override
        public List<DataObject> getNewObjects() {
            return objects;
        }
    }
    /**
     * Marks a step of an erasure: rejects later commits of objects based on earlier versions, makes the last expiry
     * irreversible, and adds {@code condition} to those that loads apply.
     */
    @JsonTypeName("Erase")
    record Erase(@JsonProperty("condition") Optional<ErasureState.ErasureCondition> condition) implements Change {
        @Override
        public Directory applyTo(Directory directory) {
            Watermarks marks = directory.marks();
            ExpiryState expiry = new ExpiryState(
                    Optional.empty(),
                    marks.expiry().incompleteBefore(),
                    marks.expiry().sourceFloors());
            List<ErasureState.ErasureCondition> conditions = Stream.concat(
                            marks.getErasureState().conditions().stream(), condition.stream())
                    .distinct()
                    .toList();
            return directory.withMarks(marks.withFloor(marks.floor(), expiry)
                    .withErasure(new ErasureState(directory.version(), conditions)));
        }
    }
}
