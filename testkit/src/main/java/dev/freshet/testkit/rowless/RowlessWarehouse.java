package dev.freshet.testkit.rowless;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.UpdateCommits;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * In-memory partition directories whose objects have row counts and no rows. It commits as ingest and the propagator
 * do, so that a test can drive a scheduler through days in seconds.
 */
public final class RowlessWarehouse {
    /** An update between pinning its sources and committing. */
    public record PendingUpdate(Propagation pinned, TimeRanges ranges, List<DataObject> result) {
        /** How many source rows it reads. */
        public long countRows() {
            return result.stream().mapToLong(DataObject::rows).sum();
        }
    }

    private final Map<String, Directory> directories = new HashMap<>();
    private final InstantSource clock;
    private final BiConsumer<Commit, Directory> listener;
    private Catalog catalog = Catalog.EMPTY;
    private long nextObjectId;

    /** {@code listener} receives each commit and the resulting directory. */
    public RowlessWarehouse(InstantSource clock, BiConsumer<Commit, Directory> listener) {
        this.clock = clock;
        this.listener = listener;
    }

    /** Makes these tables the next catalog. */
    public Catalog defineTables(List<Table> tables) {
        catalog = new Catalog(catalog.getVersion() + 1, clock.instant(), tables);
        return catalog;
    }

    public Catalog getCatalog() {
        return catalog;
    }

    public Directory getDirectory(String table) {
        return directories.computeIfAbsent(table, Directory::empty);
    }

    public Propagation getPropagation(String table) {
        return Propagation.of(
                catalog, catalog.getTable(table), getDirectory(table), source -> getDirectory(source.id()));
    }

    /** Loads a file with {@code rowsPerPartition} rows in each partition of {@code range}. */
    public void loadFile(String name, TimeRange range, long rowsPerPartition) {
        Table table = catalog.getTable(name);
        commit(name, head -> PreparedLoad.proposeRevision(table, head));
        TimeRanges changed = table.getPartitioning().roundOutward(TimeRanges.of(range));
        List<DataObject> added = streamPartitions(table, changed)
                .map(partition -> createObject(name, partition, rowsPerPartition))
                .toList();
        FileRecord file = FileRecord.createUnread("file", 1, clock.instant());
        commit(
                name,
                head -> Optional.of(CommitProposal.of(
                        Commit.Kind.LOAD,
                        new Change.ReplaceObjects(List.of(), added),
                        new Change.Stamp(changed),
                        new Change.RecordFiles(List.of(file)))));
    }

    /** Pins the sources of an update. Each partition of its result has as many rows as it read. */
    public PendingUpdate beginUpdate(String name, TimeRanges requestedRanges) {
        Table table = catalog.getTable(name);
        if (!getPropagation(name).hasBegun()) {
            commit(name, head -> UpdateCommits.proposeBegin(getPropagation(name).withDirectory(head)));
        }
        Propagation pinned = getPropagation(name);
        TimeRanges ranges = pinned.findDueRanges().intersect(requestedRanges);
        Map<TimeRange, Long> rows = new LinkedHashMap<>();
        for (PinnedSource source : pinned.sources()) {
            for (DataObject read : source.findObjectsReadBy(ranges)) {
                streamPartitions(
                                table,
                                table.getPartitioning()
                                        .roundOutward(TimeRanges.of(read.range()))
                                        .intersect(ranges))
                        .forEach(partition -> rows.merge(partition, read.rows(), Long::sum));
            }
        }
        return new PendingUpdate(
                pinned,
                ranges,
                rows.entrySet().stream()
                        .map(partition -> createObject(name, partition.getKey(), partition.getValue()))
                        .toList());
    }

    /** Commits an update, or only the table's metadata if no range was due. */
    public void commitUpdate(PendingUpdate update, Duration runTime) {
        Propagation pinned = update.pinned();
        List<String> replaced =
                pinned.directory().getWorkingContents().objects().findOverlapping(update.ranges()).stream()
                        .map(DataObject::key)
                        .toList();
        UpdateResult splice = new UpdateResult(
                update.ranges(),
                new ObjectEdit(replaced, update.result(), Map.of()),
                new TimeRanges(update.result().stream().map(DataObject::range).toList()),
                Optional.empty(),
                new Commit.WorkStatistics(
                        update.ranges(),
                        update.countRows(),
                        update.countRows(),
                        Duration.ZERO,
                        runTime,
                        UpdateMethod.RECOMPUTE));
        commit(
                pinned.table().id(),
                head -> update.ranges().isEmpty()
                        ? UpdateCommits.proposeMetadataCommit(pinned.withDirectory(head))
                        : UpdateCommits.proposeComputed(pinned, splice, head));
    }

    /** Records that an update failed. */
    public void failUpdate(PendingUpdate update, String cause) {
        commit(
                update.pinned().table().id(),
                head -> UpdateCommits.proposeFailed(
                        update.pinned().withDirectory(head), Map.of(cause, update.ranges())));
    }

    public void commit(String table, Function<Directory, Optional<CommitProposal>> decide) {
        Directory head = getDirectory(table);
        decide.apply(head).ifPresent(proposal -> {
            Commit commit = new Commit(
                    head.version() + 1, "", clock.instant(), proposal.kind(), proposal.changes(), proposal.work());
            Directory after = head.apply(commit);
            directories.put(table, after);
            listener.accept(commit, after);
        });
    }

    private static Stream<TimeRange> streamPartitions(Table table, TimeRanges ranges) {
        return ranges.stream()
                .flatMap(range -> Stream.iterate(
                        table.getPartitioning().getPartition(range.start()),
                        range::overlaps,
                        partition -> table.getPartitioning().getPartition(partition.end())));
    }

    /** The object is too large to compact, and its key is sequential so that runs are deterministic. */
    private DataObject createObject(String table, TimeRange range, long rows) {
        String key = DataObject.getKeyPrefix(table) + getDirectory(table).version() + "-" + nextObjectId++;
        return new DataObject(key, range, rows, 1L << 30, 0, "", Map.of());
    }
}
