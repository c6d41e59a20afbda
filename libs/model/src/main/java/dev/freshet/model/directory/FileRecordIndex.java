package dev.freshet.model.directory;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePSet;

/** An immutable set of file records in memory, with one for each file number. */
public final class FileRecordIndex implements FileRecords {
    public static final FileRecordIndex EMPTY = new FileRecordIndex(HashTreePMap.empty(), HashTreePMap.empty());

    private final PMap<Long, FileRecord> recordsByNumber;
    private final PMap<FileKey, TreePSet<Long>> numbersByKey;

    private FileRecordIndex(PMap<Long, FileRecord> recordsByNumber, PMap<FileKey, TreePSet<Long>> numbersByKey) {
        this.recordsByNumber = recordsByNumber;
        this.numbersByKey = numbersByKey;
    }

    public int size() {
        return recordsByNumber.size();
    }

    @Override
    public Optional<FileRecord> findById(long id) {
        return Optional.ofNullable(recordsByNumber.get(FileIds.getFileNumber(id)));
    }

    @Override
    public List<FileRecord> findByKey(FileKey key) {
        Set<Long> numbers = numbersByKey.get(key);
        return numbers == null
                ? List.of()
                : numbers.stream().map(recordsByNumber::get).toList();
    }

    @Override
    public Stream<FileRecord> stream() {
        return recordsByNumber.values().stream();
    }

    /** Adds {@code file}, in place of the record with its file number. */
    public FileRecordIndex plus(FileRecord file) {
        Long number = FileIds.getFileNumber(file.id());
        List<FileKey> oldKeys = findById(file.id()).map(FileKey::listKeys).orElse(List.of());
        List<FileKey> newKeys = FileKey.listKeys(file);
        PMap<FileKey, TreePSet<Long>> index = numbersByKey;
        for (FileKey key : oldKeys) {
            if (!newKeys.contains(key)) {
                TreePSet<Long> numbers = Objects.requireNonNull(index.get(key)).minus(number);
                index = numbers.isEmpty() ? index.minus(key) : index.plus(key, numbers);
            }
        }
        for (FileKey key : newKeys) {
            if (!oldKeys.contains(key)) {
                index = index.plus(
                        key, index.getOrDefault(key, TreePSet.empty()).plus(number));
            }
        }
        return new FileRecordIndex(recordsByNumber.plus(number, file), index);
    }
}
