package dev.freshet.formats;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.parser.BadFileException;
import dev.freshet.formats.parser.ColumnMatcher;
import dev.freshet.formats.parser.FileLimits;
import dev.freshet.formats.parser.InputSchema;
import dev.freshet.formats.parser.KeyPath;
import dev.freshet.model.definition.FeedColumn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Parquet files with one schema, which the engine reads where they are. */
record ParquetSource(List<String> names, Map<String, FieldQuery.Field> fields, List<BatchFile> files)
        implements RecordSource {
    /** Groups the files by schema, and fails those that are not Parquet or lack a mandatory column. */
    static List<RecordSource> open(SqlSession session, InputSchema schema, List<BatchFile> files) {
        Map<ParquetSchema, List<BatchFile>> groups = new LinkedHashMap<>();
        EngineFailures.isolate(
                files,
                (file, exception) -> file.fail("The file is truncated, or is not Parquet as `format` says."),
                subset -> {
                    Map<Path, ParquetSchema> schemas = ParquetSchema.read(
                            session,
                            subset.stream()
                                    .map(file -> file.getFile().local())
                                    .distinct()
                                    .toList());
                    subset.forEach(file -> groups.computeIfAbsent(
                                    Objects.requireNonNull(
                                            schemas.get(file.getFile().local().toAbsolutePath())),
                                    key -> new ArrayList<>())
                            .add(file));
                });
        List<RecordSource> sources = new ArrayList<>();
        groups.forEach((root, group) -> {
            try {
                sources.add(matchColumns(schema, root, group));
            } catch (BadFileException e) {
                group.forEach(file -> file.fail(e.getMessage()));
            }
        });
        return sources;
    }

    @Override
    public List<BatchFile> getFiles() {
        return files;
    }

    /** The engine computes the text of a row only if it is used. */
    @Override
    public FieldQuery buildQuery(List<BatchFile> selected) {
        List<Integer> indexes = IntStream.range(0, names.size()).boxed().toList();
        String query = "SELECT *, ('"
                + selected.stream().map(BatchFile::getIndex).toList() + "'::BIGINT[])[file_index::BIGINT + 1] AS "
                + FieldQuery.FILE_INDEX
                + ", file_row_number AS " + FieldQuery.RECORD_INDEX + ", file_row_number + 1 AS " + FieldQuery.LINE
                + ", json_object("
                + Sql.join(indexes, index -> Sql.quoteString(names.get(index)) + ", " + FieldQuery.getFieldName(index))
                + ")::VARCHAR AS " + FieldQuery.TEXT
                + " FROM read_parquet("
                + Sql.formatFileList(
                        selected.stream().map(file -> file.getFile().local()).toList())
                + ", hive_partitioning = false) AS file(" + Sql.join(indexes, FieldQuery::getFieldName) + ")";
        return new FieldQuery(query, fields, Map.of(), List.of());
    }

    @Override
    public void countRecords(SqlSession session, List<BatchFile> selected) {
        Map<Integer, Long> counts = session
                .queryList(
                        "SELECT " + FieldQuery.FILE_INDEX + ", count(*) FROM ("
                                + buildQuery(selected).query() + ") GROUP BY 1",
                        row -> Map.entry(row.getInt(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        selected.forEach(file -> file.setRecordCount(counts.getOrDefault(file.getIndex(), 0L)));
    }

    private static ParquetSource matchColumns(InputSchema schema, ParquetSchema root, List<BatchFile> files) {
        List<String> names = root.getChildNames();
        FileLimits.checkColumnCount(names.size());
        Map<String, FieldQuery.Field> fields = new HashMap<>();
        List<String> unused = new ArrayList<>(names);
        for (FeedColumn column : schema.getColumns()) {
            for (KeyPath path : KeyPath.of(column)) {
                OptionalInt index =
                        ColumnMatcher.findIndex(names, path.getFirstKey().orElse("$"));
                if (index.isPresent() && !fields.containsKey(column.name())) {
                    fields.put(
                            column.name(),
                            createField(
                                    column,
                                    FieldQuery.getFieldName(index.getAsInt()),
                                    root.children().get(index.getAsInt()),
                                    path.withoutFirstKey()));
                    unused.remove(names.get(index.getAsInt()));
                }
            }
        }
        ColumnMatcher.requirePresent(schema, fields.keySet(), names);
        List<String> drift = ColumnMatcher.describeDrift(schema, fields.keySet(), unused);
        files.forEach(file -> file.addDrift(drift));
        return new ParquetSource(names, fields, files);
    }

    private static FieldQuery.Field createField(FeedColumn column, String name, ParquetSchema node, KeyPath within) {
        if (within.steps().isEmpty()) {
            return node.isUnmarkedInstant()
                    ? FieldQuery.Field.ofInstant(name)
                    : new FieldQuery.Field(name, node.type());
        }
        String arguments = "(to_json(" + name + "), " + Sql.quoteString(within.toPointer()) + ")";
        if (column.type().equals("JSON")) {
            return new FieldQuery.Field("json_extract" + arguments, "JSON");
        }
        String text = "json_extract_string" + arguments;
        return node.hasUnmarkedInstantAt(within)
                ? FieldQuery.Field.ofInstant(text + "::TIMESTAMP")
                : FieldQuery.Field.ofText(text);
    }
}
