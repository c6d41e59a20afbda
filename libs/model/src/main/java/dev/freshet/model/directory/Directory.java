package dev.freshet.model.directory;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.schema.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One version of a table's partition directory. It is immutable, so holding one is pinning it, and it changes only by
 * applying a commit.
 *
 * @param committedAt when this version was committed
 */
public record Directory(
        String tableId, long version, Instant committedAt, TableState tableState, IngestState ingestState) {

    public static Directory empty(String tableId) {
        return new Directory(tableId, 0, Instant.EPOCH, TableState.EMPTY, IngestState.NONE);
    }

    public TableContents published() {
        return tableState.published();
    }

    public Optional<TableContents> draft() {
        return tableState.draft();
    }

    public Watermarks marks() {
        return tableState.marks();
    }

    /** The files that the table has processed; none unless it is a raw table of files. */
    public FileIngestState getFileState() {
        return ingestState instanceof FileIngestState files ? files : FileIngestState.EMPTY;
    }

    /** Empty unless it is a raw table that has opened its topic. */
    public Optional<TopicOffsets> findTopicOffsets() {
        return ingestState instanceof TopicOffsets offsets ? Optional.of(offsets) : Optional.empty();
    }

    /** The contents that commits change: the draft while there is one. */
    public TableContents getWorkingContents() {
        return draft().orElse(published());
    }

    /** The columns that readers see. A table that has no commit yet is empty and has those of its definition. */
    public Schema getSchema(Table table) {
        return published().revision() == 0 ? table.schema() : published().schema();
    }

    /** The keys of the objects that this version names. The file records in its segments name further objects of rejects. */
    public Set<String> getReferencedKeys() {
        return Stream.of(
                        published().streamObjects(),
                        draft().stream().flatMap(TableContents::streamObjects),
                        getFileState().getSegments().stream(),
                        getFileState().recentRecords().stream().flatMap(file -> file.rejects().stream()),
                        findTopicOffsets().stream().flatMap(offsets -> offsets.rejects().stream()))
                .flatMap(Function.identity())
                .map(DataObject::key)
                .collect(Collectors.toSet());
    }

    /** The reason why {@code changes} cannot be the next commit, if any. */
    public Optional<String> findConflict(List<Change> changes) {
        Directory directory = this;
        for (Change change : changes) {
            Optional<String> conflict = change.findConflict(directory);
            if (conflict.isPresent()) {
                return conflict;
            }
            directory = change.applyTo(directory);
        }
        return Optional.empty();
    }

    public Directory apply(Commit commit) {
        if (commit.version() != version + 1) {
            throw new IllegalArgumentException("Commit " + commit.version() + " cannot follow version " + version);
        }
        return applyChanges(commit.committedAt(), commit.changes());
    }

    /** The directory that results if {@code changes} are the next commit. */
    public Directory preview(List<Change> changes) {
        return applyChanges(committedAt, changes);
    }

    private Directory applyChanges(Instant commitTime, List<Change> changes) {
        Directory directory = new Directory(tableId, version + 1, commitTime, tableState, ingestState);
        for (Change change : changes) {
            directory = change.applyTo(directory);
        }
        return directory;
    }

    Directory withContents(TableContents newPublished, Optional<TableContents> newDraft) {
        return new Directory(
                tableId, version, committedAt, new TableState(newPublished, newDraft, marks()), ingestState);
    }

    Directory withWorking(UnaryOperator<TableContents> update) {
        return draft().isPresent()
                ? withContents(published(), draft().map(update))
                : withContents(update.apply(published()), draft());
    }

    Directory withIngestState(IngestState newValue) {
        return new Directory(tableId, version, committedAt, tableState, newValue);
    }

    Directory withMarks(Watermarks newValue) {
        return new Directory(
                tableId, version, committedAt, new TableState(published(), draft(), newValue), ingestState);
    }
}
