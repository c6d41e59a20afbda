package dev.freshet.propagator.verify;

import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.format.Json;
import dev.freshet.tables.sql.RowComparison;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Compares the number of rows that a raw table stores of each file with the number recorded at its load. */
final class FileRowCountComparator {
    private FileRowCountComparator() {}

    /** A file whose oldest rows have expired may have fewer rows, but never more. */
    static RowComparison compare(Directory directory, FileRecords records, Map<Long, Long> rowsByFileId) {
        Map<Long, Long> stored = new HashMap<>();
        rowsByFileId.forEach((id, rows) -> stored.merge(FileIds.getFileNumber(id), rows, Long::sum));
        List<RowComparison.DifferingRow> examples = new ArrayList<>();
        List<TimeRange> ranges = new ArrayList<>();
        long missing = 0;
        long surplus = 0;
        for (Iterator<FileRecord> files = records.stream().iterator(); files.hasNext(); ) {
            FileRecord file = files.next();
            TimeRange range = file.range().orElse(TimeRange.ALL);
            long storedRowCount = Objects.requireNonNullElse(stored.remove(FileIds.getFileNumber(file.id())), 0L);
            long rowCountDifference = storedRowCount - (file.view() ? 0 : file.rows());
            if (rowCountDifference > 0
                    || (rowCountDifference < 0
                            && !range.start().isBefore(directory.marks().getCompleteFrom()))) {
                missing += Math.max(0, -rowCountDifference);
                surplus += Math.max(0, rowCountDifference);
                ranges.add(range);
                String json = new String(
                        Json.encode(Map.of("path", file.path(), "rows", Math.abs(rowCountDifference))),
                        StandardCharsets.UTF_8);
                examples.add(new RowComparison.DifferingRow(Optional.of(range.start()), rowCountDifference < 0, json));
            }
        }
        if (!stored.isEmpty()) {
            surplus += stored.values().stream().mapToLong(Long::longValue).sum();
            ranges.add(TimeRange.ALL);
        }
        return new RowComparison(missing, surplus, new TimeRanges(ranges), examples);
    }
}
