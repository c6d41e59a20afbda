package dev.freshet.formats;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.parser.KeyPath;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** A node of a Parquet file's schema. The root has the top-level columns as its children. */
public record ParquetSchema(
        String name, String type, boolean isList, boolean isUnmarkedInstant, List<ParquetSchema> children) {
    /** {@code parquet_schema} lists the nodes of each file in pre-order. */
    private record Row(String file, String name, String type, boolean isList, boolean isInstant, int childCount) {}

    /** Reads the footers in one statement, which fails if a file is not Parquet. The keys are absolute paths. */
    public static Map<Path, ParquetSchema> read(SqlSession session, List<Path> files) {
        // Spark and Hive write instants as INT96. A converted type without a logical type is an instant too.
        String isInstant =
                "coalesce(type = 'INT96' OR logical_type LIKE 'TimestampType(isAdjustedToUTC=1%' OR (logical_type IS NULL AND converted_type LIKE 'TIMESTAMP%'), false)";
        Iterator<Row> rows = session.queryList(
                        "SELECT file_name, name, coalesce(duckdb_type, ''), coalesce(converted_type IN ('LIST', 'MAP'), false), "
                                + isInstant + ", num_children FROM parquet_schema(" + Sql.formatFileList(files)
                                + ") ORDER BY file_name, column_id",
                        row -> new Row(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getBoolean(4),
                                row.getBoolean(5),
                                row.getInt(6)))
                .iterator();
        Map<Path, ParquetSchema> schemas = new HashMap<>();
        while (rows.hasNext()) {
            Row root = rows.next();
            schemas.put(
                    Path.of(root.file()),
                    new ParquetSchema("", "", false, false, readNode(root, rows).children()));
        }
        return schemas;
    }

    List<String> getChildNames() {
        return children.stream().map(ParquetSchema::name).toList();
    }

    /** Whether the value at a path below this node is an instant that the engine reads as a timestamp without a zone. */
    boolean hasUnmarkedInstantAt(KeyPath path) {
        if (path.steps().isEmpty()) {
            return isUnmarkedInstant;
        }
        if (isList) {
            // A list or map holds one repeated group, whose last child is the value. Old writers omit the group.
            ParquetSchema repeated = children.get(0);
            ParquetSchema value = repeated.children().isEmpty()
                    ? repeated
                    : repeated.children().get(repeated.children().size() - 1);
            return value.hasUnmarkedInstantAt(path.withoutFirstKey());
        }
        return children.stream()
                .anyMatch(child ->
                        child.name().equals(path.steps().get(0)) && child.hasUnmarkedInstantAt(path.withoutFirstKey()));
    }

    private static ParquetSchema readNode(Row row, Iterator<Row> rows) {
        List<ParquetSchema> children = new ArrayList<>();
        for (int i = 0; i < row.childCount(); i++) {
            children.add(readNode(rows.next(), rows));
        }
        return new ParquetSchema(
                row.name(),
                row.type(),
                row.isList(),
                row.isInstant() && row.type().matches("TIMESTAMP(_\\w+)?"),
                children);
    }
}
