package dev.freshet.ingest.file.load;

import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecordIndex;
import dev.freshet.model.directory.FileRecords;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A table's file records as they will be once the steps planned so far are committed. Not thread-safe. */
final class PlannedRecords {
    private final FileRecords committed;
    private FileRecordIndex planned = FileRecordIndex.EMPTY;

    PlannedRecords(FileRecords committed) {
        this.committed = committed;
    }

    void put(FileRecord record) {
        planned = planned.plus(record);
    }

    Optional<FileRecord> findById(long id) {
        return planned.findById(id).or(() -> committed.findById(id));
    }

    List<FileRecord> findByKey(FileKey key) {
        return Stream.concat(
                        committed.findByKey(key).stream()
                                .filter(record -> planned.findById(record.id()).isEmpty()),
                        planned.findByKey(key).stream())
                .toList();
    }
}
