package dev.freshet.simulation;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Loads the files of a simulated landing area through the product's commit decision. */
record SimulatedLoader(Warehouse warehouse, Table table) {
    private static final int MAX_RECENT_RECORD_COUNT = 3;

    /** Loads every pending file in one commit. Returns true if there was none. */
    boolean load(Map<String, List<SimulatedRow>> landing) {
        TableLog log = warehouse.getLog(table);
        if (log.fetchLatest().getWorkingContents().revision() < table.revision()) {
            log.commit(head -> PreparedLoad.proposeRevision(table, head));
            return false;
        }
        Directory base = log.fetchLatest();
        List<FileRecord> records = new ArrayList<>();
        List<SimulatedRow> added = new ArrayList<>();
        long fileNumber = FileIds.getFileNumber(base.getFileState().nextFileId());
        for (Map.Entry<String, List<SimulatedRow>> file :
                findPendingFiles(warehouse.openFileRecords(base), landing).entrySet()) {
            long id = warehouse
                    .openFileRecords(base)
                    .findByPath(file.getKey())
                    .map(FileRecord::id)
                    .orElse(FileIds.getFirstId(fileNumber));
            fileNumber += id == FileIds.getFirstId(fileNumber) ? 1 : 0;
            List<SimulatedRow> rows = file.getValue().stream()
                    .filter(row -> !row.time().isBefore(base.marks().floor()))
                    .map(row -> new SimulatedRow(row.time(), row.value(), id))
                    .toList();
            records.add(createRecord(base, file.getKey(), id, file.getValue(), rows));
            added.addAll(rows);
        }
        if (!records.isEmpty()) {
            PreparedLoad load = buildLoad(base, records, added);
            log.commit(head -> load.buildProposal(head, PendingInput.none(Times.END)));
        } else if (base.getFileState().recentRecords().size() >= MAX_RECENT_RECORD_COUNT) {
            warehouse.getFileRecordStore().archiveRecords(log);
        }
        return records.isEmpty();
    }

    /** The files whose content is not the recorded one. */
    static Map<String, List<SimulatedRow>> findPendingFiles(
            FileRecords records, Map<String, List<SimulatedRow>> landing) {
        Map<String, List<SimulatedRow>> pending = new TreeMap<>(landing);
        records.stream()
                .forEach(record -> pending.computeIfPresent(
                        record.path(),
                        (same, rows) -> record.signature().equals(computeSignature(rows))
                                        && record.revision() != FileRecord.RELOAD_REVISION
                                ? null
                                : rows));
        return pending;
    }

    private PreparedLoad buildLoad(Directory base, List<FileRecord> records, List<SimulatedRow> added) {
        RowStore store = new RowStore(warehouse.getStore());
        Set<Long> ids = records.stream().map(FileRecord::id).collect(Collectors.toSet());
        boolean replaces = records.stream()
                .anyMatch(record ->
                        warehouse.openFileRecords(base).findById(record.id()).isPresent());
        List<String> removed = new ArrayList<>();
        List<DataObject> objects = new ArrayList<>(store.write(table, base, added));
        List<SimulatedRow> changed = new ArrayList<>(added);
        for (DataObject object : replaces ? base.published().objects().getAll() : List.<DataObject>of()) {
            Map<Boolean, List<SimulatedRow>> outdated = store.read(List.of(object), TimeRanges.ALL).stream()
                    .collect(Collectors.partitioningBy(row -> ids.contains(row.file())));
            if (!outdated.get(true).isEmpty()) {
                removed.add(object.key());
                objects.addAll(store.write(table, base, outdated.get(false)));
                changed.addAll(outdated.get(true));
            }
        }
        return new PreparedLoad(
                table,
                base,
                records,
                new Change.ReplaceObjects(removed, objects),
                table.getPartitioning().roundOutward(RowStore.toTimeRanges(changed)),
                RowStore.toTimeRanges(added).getStart(),
                Optional.empty(),
                base.getFileState().buildChanges(records, warehouse.openFileRecords(base)));
    }

    /** The rows of {@code content} that are not in {@code loaded} were rejected for being before the floor. */
    private FileRecord createRecord(
            Directory base, String path, long id, List<SimulatedRow> content, List<SimulatedRow> loaded) {
        String hash = computeSignature(content);
        return new FileRecord(
                path,
                id,
                FileRecord.State.LOADED,
                hash,
                table.revision(),
                hash,
                content.size(),
                loaded.size(),
                0,
                content.size() - loaded.size(),
                0,
                Optional.empty(),
                RowStore.toTimeRanges(loaded).findSpan(),
                Optional.empty(),
                false,
                Optional.empty(),
                List.of(),
                base.committedAt(),
                base.committedAt(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private static String computeSignature(List<SimulatedRow> content) {
        return Integer.toHexString(content.hashCode());
    }
}
