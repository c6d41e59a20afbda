package dev.freshet.query.system;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.query.execution.RelationSet;
import dev.freshet.query.execution.WarehouseSnapshot;
import dev.freshet.tables.feed.FeedReports;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code system.rejects}: the rejected rows. Only the objects of the requested tables and paths are read. */
public final class RejectsTable implements SystemTable {
    private static final Schema SCHEMA = new Schema(
            List.of(
                    new Column(1, TABLE_NAME, "VARCHAR"),
                    new Column(2, "path", "VARCHAR"),
                    new Column(3, "line", "BIGINT"),
                    new Column(4, "reason", "VARCHAR"),
                    new Column(5, "text", "VARCHAR")),
            Optional.empty(),
            5);

    private final FeedReports reports;

    public RejectsTable(FeedReports reports) {
        this.reports = reports;
    }

    @Override
    public String getName() {
        return "system.rejects";
    }

    @Override
    public Schema getSchema() {
        return SCHEMA;
    }

    @Override
    public void addTo(RelationSet relations, WarehouseSnapshot snapshot, PartFilter filter) {
        Map<String, List<FileRecord>> files = new LinkedHashMap<>();
        Map<String, TopicOffsets> topics = new LinkedHashMap<>();
        for (Table table : filter.filterInputTables(snapshot)) {
            snapshot.getLatest(table)
                    .findTopicOffsets()
                    .ifPresent(offsets -> topics.put(table.getOwnerName(), offsets));
            List<FileRecord> withRejects = reports.listFilesWithRejects(snapshot.getLatest(table));
            files.put(
                    table.getOwnerName(),
                    filter.filterParts(
                            withRejects,
                            file -> Map.of(
                                    TABLE_NAME,
                                    PartFilter.ColumnValueRange.exactly(table.getOwnerName()),
                                    "path",
                                    PartFilter.ColumnValueRange.exactly(file.path()))));
        }
        relations.addView(getName(), reports.openRejects(files, topics));
    }
}
