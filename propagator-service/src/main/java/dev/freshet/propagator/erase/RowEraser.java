package dev.freshet.propagator.erase;

import dev.freshet.analyzer.prune.ObjectPruner;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileIngestState;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.directory.ReleaseGate;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.sql.UpdateSql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds and removes the stored rows that match an erasure's condition. Not thread-safe. */
record RowEraser(SqlSession session, SqlValidator validator, TableReader reader, TableWriter writer, String condition) {
    /** The number of matching rows in {@code ranges}. {@code target} must have the condition's columns. */
    long countMatches(ErasureTarget target, Directory directory, TimeRanges ranges) {
        return findMatches(target, directory, ranges).values().stream()
                .mapToLong(RowEraser::sumCounts)
                .sum();
    }

    /**
     * Rewrites the objects of {@code base} that have matching rows in {@code ranges}, or a deletion vector, which only hides
     * its rows. For a raw table it also removes all rejected rows, on which the condition cannot be evaluated.
     *
     * @return the commit to make on a later version, which is empty if that version conflicts with the rewrite
     */
    Function<Directory, Optional<CommitProposal>> prepareRemoval(
            ErasureTarget target, Directory base, TimeRanges ranges, Function<Directory, FileRecords> fileRecords) {
        Table table = target.table();
        Map<DataObject, Map<Long, Long>> matches =
                target.columns().isPresent() ? findMatches(target, base, ranges) : Map.of();
        List<DataObject> removed = base.published().objects().getAll().stream()
                .filter(object ->
                        matches.containsKey(object) || !object.getDeletedRows().isEmpty())
                .toList();
        List<DataObject> added = removed.stream()
                .flatMap(object ->
                        rewriteObject(target, base, object, matches.containsKey(object) ? ranges : TimeRanges.NONE)
                                .stream())
                .toList();
        TimeRanges changed = table.getPartitioning()
                .roundOutward(new TimeRanges(
                                matches.keySet().stream().map(DataObject::range).toList())
                        .intersect(ranges));
        Map<Long, Long> countsByFileNumber = new HashMap<>();
        matches.values()
                .forEach(counts -> counts.forEach(
                        (fileId, count) -> countsByFileNumber.merge(FileIds.getFileNumber(fileId), count, Long::sum)));
        return head -> {
            boolean isUnchanged = head.draft().isEmpty()
                    && head.published().revision() == base.published().revision()
                    && !head.marks().floor().isBefore(base.marks().floor())
                    && removed.stream()
                            .allMatch(object -> head.published()
                                    .objects()
                                    .find(object.key())
                                    .equals(Optional.of(object)));
            List<Change> changes = new ArrayList<>();
            if (!changed.isEmpty()) {
                changes.addAll(ReleaseGate.getRequiredChanges(table, head));
                changes.add(new Change.Stamp(changed));
            } else if (head.marks()
                    .releasedVersion()
                    .filter(released ->
                            head.published().stamps().findChangedSince(released).isEmpty())
                    .isPresent()) {
                // Checks have passed these same rows, and the fence can only follow the released version.
                changes.add(new Change.Release(Optional.of(head.version() + 1)));
            }
            changes.add(new Change.ReplaceObjects(
                    removed.stream().map(DataObject::key).toList(), added));
            if (head.ingestState() instanceof FileIngestState fileState) {
                FileRecords records = fileRecords.apply(head);
                changes.addAll(fileState.buildChanges(
                        records.stream()
                                .filter(file -> file.rejects().isPresent()
                                        || countsByFileNumber.containsKey(FileIds.getFileNumber(file.id())))
                                .map(file -> file.withErasedRows(
                                        countsByFileNumber.getOrDefault(FileIds.getFileNumber(file.id()), 0L)))
                                .toList(),
                        records));
            }
            if (head.findTopicOffsets().isPresent()) {
                changes.add(new Change.SetTopicRejects(List.of()));
            }
            if (head.published()
                    .state()
                    .filter(state -> !state.retainsAnySource())
                    .isPresent()) {
                changes.add(new Change.DropState());
            }
            changes.add(new Change.Erase(Optional.empty()));
            return isUnchanged
                    ? Optional.of(new CommitProposal(
                            changed.isEmpty() ? Commit.Kind.ROLLUP : Commit.Kind.UPDATE, changes, Optional.empty()))
                    : Optional.empty();
        };
    }

    /** For each object with matching rows in {@code ranges}, their number by file id. The id is 0 in a derived table. */
    private Map<DataObject, Map<Long, Long>> findMatches(ErasureTarget target, Directory directory, TimeRanges ranges) {
        Table table = target.table();
        Schema schema = directory.getSchema(table);
        String fileId = table.findFeed().isPresent() ? Column.FILE_ID.name() : "0::BIGINT";
        ValidatedQuery pruningQuery = validator.validateDefinition(
                "SELECT 1 FROM " + addConditionColumns(target, "1 AS _freshet_one", "stored") + " WHERE " + condition);
        Map<DataObject, Map<Long, Long>> matches = new HashMap<>();
        for (DataObject object : ObjectPruner.selectObjects(
                        pruningQuery,
                        Map.of(
                                "stored",
                                new ObjectPruner.PinnedTable(
                                        schema, directory.published().objects())),
                        Map.of(),
                        TimeRange.ALL)
                .getOrDefault("stored", List.of())) {
            if (ranges.overlaps(object.range())) {
                try (OpenRelation rows =
                        reader.open(schema, TableWriter.getStoredColumns(table, schema), List.of(object), ranges)) {
                    Map<Long, Long> counts = UpdateSql.countRowsByFile(
                            session,
                            "SELECT * FROM "
                                    + addConditionColumns(
                                            target, fileId + " AS " + Column.FILE_ID.name(), "(" + rows.sql() + ")")
                                    + " WHERE " + condition);
                    if (!counts.isEmpty()) {
                        matches.put(object, counts);
                    }
                }
            }
        }
        return matches;
    }

    /** Writes and uploads the rows of {@code object}, without those that match in {@code ranges}. */
    private List<DataObject> rewriteObject(ErasureTarget target, Directory base, DataObject object, TimeRanges ranges) {
        Table table = target.table();
        List<Column> columns = TableWriter.getStoredColumns(table, table.schema());
        try (ObjectStager stager = writer.createStager(base);
                OpenRelation inside = reader.open(table.schema(), columns, List.of(object), ranges);
                OpenRelation outside = reader.open(table.schema(), columns, List.of(object), ranges.complement())) {
            List<String> parts = new ArrayList<>();
            if (!ranges.contains(object.range())) {
                parts.add("SELECT * FROM (" + outside.sql() + ")");
            }
            if (ranges.overlaps(object.range())) {
                // The stored columns get reserved names, since the condition's columns may have the names of other
                // ones.
                String renamed =
                        Sql.join(columns, column -> Sql.quoteIdentifier(column.name()) + " AS _freshet_" + column.id());
                String restored = Sql.join(
                        columns, column -> "_freshet_" + column.id() + " AS " + Sql.quoteIdentifier(column.name()));
                parts.add(
                        "SELECT " + restored + " FROM " + addConditionColumns(target, renamed, "(" + inside.sql() + ")")
                                + " WHERE " + condition + " IS NOT TRUE");
            }
            List<DataObject> written = stager.writeRows(
                    session, table, UpdateSql.sortIfIndexed(table, String.join(" UNION ALL ", parts)), object.rows());
            stager.upload(written);
            return written;
        }
    }

    /** A subquery over {@code relation} with the items of {@code selectList}, and the condition's columns under their names. */
    private static String addConditionColumns(ErasureTarget target, String selectList, String relation) {
        String copies = target.columns().orElseThrow().entrySet().stream()
                .map(copy -> ", source." + Sql.quoteIdentifier(copy.getValue()) + " AS "
                        + Sql.quoteIdentifier(copy.getKey()))
                .collect(Collectors.joining());
        return "(SELECT " + selectList + copies + " FROM " + relation + " AS source)";
    }

    private static long sumCounts(Map<Long, Long> countsByFileId) {
        return countsByFileId.values().stream().mapToLong(Long::longValue).sum();
    }
}
