package dev.freshet.tables.feed;

import dev.freshet.formats.RejectScan;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.tables.OpenRelation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Provides the rows of {@code system.files} and {@code system.rejects}. Thread-safe. */
public final class FeedReports {
    private final WaitingFileStore waitingFiles;
    private final LocalObjects localObjects;
    private final FileRecordStore recordStore;

    public FeedReports(ObjectStore store, LocalObjects local) {
        this.waitingFiles = new WaitingFileStore(store);
        this.localObjects = local;
        this.recordStore = FileRecordStore.createUncached(store);
    }

    /**
     * One record for each path of a raw table, which includes the rows of the path's superseded contents. A file whose new
     * content is waiting shows the row count of its loaded content. The records that are not archived come first, by path.
     */
    public Stream<FileRecord> streamFiles(Table table, Directory directory) {
        FileRecords records = recordStore.openRecords(directory);
        Map<String, FileRecord> superseded = new TreeMap<>();
        Map<String, FileRecord> first = new TreeMap<>();
        records.stream()
                .filter(file -> file.isSuperseded() && file.state() != FileRecord.State.RETRACTED)
                .forEach(file -> superseded.merge(file.path(), file, FileRecord::plusRowsOf));
        directory.getFileState().recentRecords().stream()
                .filter(file -> !file.isSuperseded())
                .forEach(file -> first.put(file.path(), file));
        superseded.forEach((path, earlier) -> first.put(
                path,
                records.findByPath(path).map(file -> file.plusRowsOf(earlier)).orElse(earlier)));
        for (LandedFile file : waitingFiles.read(table)) {
            FileRecord record = Optional.ofNullable(first.get(file.path()))
                    .or(() -> records.findByPath(file.path()))
                    .orElseGet(() -> FileRecord.createUnread(file.path(), 0, file.changedAt()));
            if (!record.signature().equals(file.signature()) || record.revision() < table.revision()) {
                first.put(file.path(), record.markWaiting(file.bytes(), file.changedAt()));
            }
        }
        return Stream.concat(
                first.values().stream(),
                records.stream().filter(file -> !file.isSuperseded() && !first.containsKey(file.path())));
    }

    public List<FileRecord> listFilesWithRejects(Directory directory) {
        return recordStore.streamRecordsWithRejects(directory).toList();
    }

    /**
     * Opens the rejected rows of raw tables, as {@code table_name, path, line, reason, text}.
     *
     * @param files the file records by table name
     */
    public OpenRelation openRejects(Map<String, List<FileRecord>> files, Map<String, TopicOffsets> topics) {
        Map<DataObject, Integer> objectIndexes = new LinkedHashMap<>();
        List<RejectScan.Owner> owners = new ArrayList<>();
        files.forEach((name, records) -> {
            for (FileRecord file : records) {
                file.rejects().ifPresent(object -> {
                    int objectIndex = objectIndexes.computeIfAbsent(object, added -> objectIndexes.size());
                    owners.add(new RejectScan.Owner(objectIndex, file.id(), name, file.path()));
                });
            }
        });
        int fileObjectCount = objectIndexes.size();
        topics.values()
                .forEach(offsets ->
                        offsets.rejects().forEach(object -> objectIndexes.put(object, objectIndexes.size())));
        LocalObjects.Lease lease = localObjects.fetch(List.copyOf(objectIndexes.keySet()));
        StringBuilder query =
                new StringBuilder(RejectScan.buildQuery(lease.files().subList(0, fileObjectCount), owners));
        topics.forEach((tableName, offsets) -> {
            if (!offsets.rejects().isEmpty()) {
                List<Path> paths = offsets.rejects().stream()
                        .map(object -> lease.files().get(Objects.requireNonNull(objectIndexes.get(object))))
                        .toList();
                query.append(" UNION ALL ")
                        .append(RejectScan.buildTopicQuery(
                                paths, tableName, offsets.identity().topic().name()));
            }
        });
        return new OpenRelation(query.toString(), lease::close);
    }
}
