package dev.freshet.model.directory;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Read access to the file records of one version of a raw table. */
public interface FileRecords {
    /** The record with the file number of {@code id}; see {@link FileIds}. */
    Optional<FileRecord> findById(long id);

    /** The records that are indexed under {@code key}, in the order of their ids. */
    List<FileRecord> findByKey(FileKey key);

    /** All records. Those that were written recently tend to come first. */
    Stream<FileRecord> stream();

    default Optional<FileRecord> findByPath(String path) {
        return findByKey(FileKey.ofPath(path)).stream().findFirst();
    }

    /** Whether the file at {@code path} was processed with {@code signature} under {@code revision}. */
    default boolean hasSignature(String path, String signature, long revision) {
        return findByPath(path)
                .filter(file -> file.signature().equals(signature) && file.revision() == revision)
                .isPresent();
    }
}
