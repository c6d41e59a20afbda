package dev.freshet.store.files;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Lists;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileIngestState;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRange;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Reads the file records of raw tables, and moves them from the table's state into segments. Thread-safe. */
public final class FileRecordStore {
    /** Bounds the memory that writing a segment takes. */
    private static final int MAX_SEGMENT_RECORD_COUNT = 1 << 15;

    /** Longer than the pause between two listings of most feeds. */
    private static final Duration MAPPING_EXPIRY = Duration.ofHours(1);

    private final ObjectStore store;
    private final Function<DataObject, FileSegmentReader> openReader;

    private FileRecordStore(ObjectStore store, Function<DataObject, FileSegmentReader> openReader) {
        this.store = store;
        this.openReader = openReader;
    }

    /** For occasional reads. Each {@link #openRecords} result fetches the segments that it needs, and nothing is cached. */
    public static FileRecordStore createUncached(ObjectStore store) {
        return new FileRecordStore(
                store,
                segment -> new FileSegmentReader(
                        segment,
                        ByteBuffer.wrap(store.read(segment.key()).orElseThrow(() -> createMissingError(segment)))));
    }

    /** For frequent lookups. Segments are downloaded once into {@code scratchDirectory}, and mapped outside the heap. */
    public static FileRecordStore createMapped(ObjectStore store, Path scratchDirectory) {
        LoadingCache<DataObject, FileSegmentReader> readers = Caffeine.newBuilder()
                .expireAfterAccess(MAPPING_EXPIRY)
                .build(segment -> mapSegment(store, segment, scratchDirectory));
        return new FileRecordStore(store, readers::get);
    }

    public FileRecords openRecords(Directory directory) {
        FileIngestState state = directory.getFileState();
        return state.getSegments().isEmpty() ? state.recentRecords() : new SegmentedFileRecords(state, openReader);
    }

    /** The keys of all objects that {@code directory} needs, including the rejects of records in segments. */
    public Set<String> listReferencedKeys(Directory directory) {
        Set<String> keys = new HashSet<>(directory.getReferencedKeys());
        streamRecordsWithRejects(directory)
                .forEach(record -> keys.add(record.rejects().orElseThrow().key()));
        return keys;
    }

    public Stream<FileRecord> streamRecordsWithRejects(Directory directory) {
        return directory.getFileState().totals().rejectedRowCount() == 0
                ? Stream.empty()
                : openRecords(directory).stream()
                        .filter(record -> record.rejects().isPresent());
    }

    /**
     * Moves the table's recent records into a segment, and returns whether that was committed. The newest segments are merged
     * in while they are no larger, so a record is rewritten a logarithmic number of times.
     */
    public boolean archiveRecords(TableLog log) {
        Directory base = log.getCached();
        FileIngestState state = base.getFileState();
        List<DataObject> segments = state.getSegments();
        SegmentedFileRecords records = new SegmentedFileRecords(state, openReader);
        List<FileRecord> moved = state.recentRecords().stream().collect(Collectors.toCollection(ArrayList::new));
        List<String> removedKeys = new ArrayList<>();
        int position = segments.size() - 1;
        for (;
                position >= 0
                        && segments.get(position).rows()
                                <= Math.min(2L * moved.size() - 1, MAX_SEGMENT_RECORD_COUNT - moved.size());
                position--) {
            moved.addAll(records.readLiveRecords(position));
            removedKeys.add(segments.get(position).key());
        }
        if (position >= 0 && DataObject.countRows(segments) > 2 * FileIds.getFileNumber(state.nextFileId())) {
            // Most archived records are shadowed, as after a rebuild.
            moved.addAll(records.readLiveRecords(0));
            removedKeys.add(segments.get(0).key());
        }
        moved.sort(Comparator.comparingLong(FileRecord::id));
        Change archive = new Change.ArchiveFiles(
                removedKeys,
                Lists.partition(moved, MAX_SEGMENT_RECORD_COUNT).stream()
                        .map(part -> writeSegment(base, part))
                        .toList());
        return log.commit(head -> head.getFileState().hasSameRecords(state)
                        ? Optional.of(CommitProposal.of(Commit.Kind.ROLLUP, archive))
                        : Optional.empty())
                instanceof CommitOutcome.Committed;
    }

    private DataObject writeSegment(Directory base, List<FileRecord> records) {
        byte[] bytes = FileSegmentFormat.encode(records);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        DataObject segment = new DataObject(
                DataObject.createSegmentKey(base.tableId(), base.version()),
                TimeRange.ALL,
                records.size(),
                bytes.length,
                checksum.getValue(),
                "file-records",
                Map.of());
        store.write(segment.key(), bytes);
        return segment;
    }

    /** The mapping outlives the file, so the disk space is freed when the reader is garbage collected or the process ends. */
    private static FileSegmentReader mapSegment(ObjectStore store, DataObject segment, Path scratchDirectory)
            throws IOException {
        Path file = scratchDirectory.resolve("segment-" + UUID.randomUUID());
        try {
            if (!store.download(segment.key(), file)) {
                throw createMissingError(segment);
            }
            try (FileChannel channel = FileChannel.open(file)) {
                return new FileSegmentReader(segment, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()));
            }
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static FreshetException createMissingError(DataObject segment) {
        return new FreshetException(
                ErrorCode.DAMAGED_DATA, "The file record segment '" + segment.key() + "' is missing from the store.");
    }
}
