package dev.freshet.store.files;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileIngestState;
import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecordIndex;
import dev.freshet.model.directory.FileRecords;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The records of one version of a table. A record in memory, or in a later segment, shadows those with its file number. */
final class SegmentedFileRecords implements FileRecords {
    private final FileRecordIndex recent;
    private final List<DataObject> segments;
    private final Function<DataObject, FileSegmentReader> scanReaders;
    private final Supplier<List<FileSegmentReader>> lookupReaders;

    /** Lookups keep the reader of every segment for the life of this object; a scan holds one at a time. */
    SegmentedFileRecords(FileIngestState state, Function<DataObject, FileSegmentReader> openReader) {
        this.recent = state.recentRecords();
        this.segments = state.getSegments();
        this.scanReaders = openReader;
        this.lookupReaders =
                Suppliers.memoize(() -> segments.stream().map(openReader).toList());
    }

    @Override
    public Optional<FileRecord> findById(long id) {
        return recent.findById(id).or(() -> {
            for (FileSegmentReader reader : Lists.reverse(lookupReaders.get())) {
                int index = reader.findIndex(FileIds.getFileNumber(id));
                if (index >= 0) {
                    return Optional.of(reader.readRecord(index));
                }
            }
            return Optional.empty();
        });
    }

    @Override
    public List<FileRecord> findByKey(FileKey key) {
        List<FileRecord> records = new ArrayList<>(recent.findByKey(key));
        forEachMatch(FileSegmentFormat.hashKey(key), (reader, index) -> {
            FileRecord record = reader.readRecord(index);
            if (FileKey.listKeys(record).contains(key)) {
                records.add(record);
            }
        });
        records.sort(Comparator.comparingLong(FileRecord::id));
        return records;
    }

    /** Trusts the 64-bit hash of the arguments, so that a listing of unchanged files decodes no record. */
    @Override
    public boolean hasSignature(String path, String signature, long revision) {
        List<Integer> matches = new ArrayList<>();
        forEachMatch(FileSegmentFormat.hashSignature(path, signature, revision), (reader, index) -> matches.add(index));
        return !matches.isEmpty() || recent.hasSignature(path, signature, revision);
    }

    @Override
    public Stream<FileRecord> stream() {
        BitSet seenNumbers = new BitSet();
        Iterator<FileRecord> archived = Iterators.concat(Iterators.transform(
                Lists.reverse(segments).iterator(),
                segment -> scanReaders.apply(segment).iterateRecords()));
        return Streams.stream(Iterators.filter(Iterators.concat(recent.stream().iterator(), archived), record -> {
            int number = Math.toIntExact(FileIds.getFileNumber(record.id()));
            boolean isNew = !seenNumbers.get(number);
            seenNumbers.set(number);
            return isNew;
        }));
    }

    /** The records of the segment at {@code position} that nothing shadows. */
    List<FileRecord> readLiveRecords(int position) {
        return Streams.stream(lookupReaders.get().get(position).iterateRecords())
                .filter(record -> !isShadowed(FileIds.getFileNumber(record.id()), position))
                .toList();
    }

    private void forEachMatch(long hash, ObjIntConsumer<FileSegmentReader> action) {
        List<FileSegmentReader> readers = lookupReaders.get();
        for (int position = 0; position < readers.size(); position++) {
            FileSegmentReader reader = readers.get(position);
            for (int index : reader.findIndexes(hash)) {
                if (!isShadowed(reader.getFileNumber(index), position)) {
                    action.accept(reader, index);
                }
            }
        }
    }

    private boolean isShadowed(long fileNumber, int position) {
        List<FileSegmentReader> readers = lookupReaders.get();
        return recent.findById(FileIds.getFirstId(fileNumber)).isPresent()
                || readers.subList(position + 1, readers.size()).stream()
                        .anyMatch(reader -> reader.findIndex(fileNumber) >= 0);
    }
}
