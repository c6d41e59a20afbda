package dev.freshet.formats;

import dev.freshet.engine.Sql;
import dev.freshet.model.schema.Column;
import dev.freshet.model.topic.RecordPosition;
import java.nio.file.Path;
import java.util.List;

/**
 * Builds the query that reads objects of rejected rows. An object may also hold rejects of replaced file generations.
 */
public final class RejectScan {
    /** A file whose current rejects are those with its id in the object at index {@code position}. */
    public record Owner(int position, long fileId, String table, String path) {}

    private RejectScan() {}

    /** Returns a query with the columns {@code table_name, path, line, reason, text}. */
    public static String buildQuery(List<Path> objects, List<Owner> owners) {
        if (owners.isEmpty()) {
            return "SELECT '' AS table_name, '' AS path, 0::BIGINT AS line, '' AS reason, '' AS \"text\" WHERE false";
        }
        String files = Sql.join(
                owners,
                owner -> "(" + owner.position() + ", " + owner.fileId() + "::BIGINT, " + Sql.quoteString(owner.table())
                        + ", " + Sql.quoteString(owner.path()) + ")");
        return "SELECT table_name, path, line, reason, \"text\" FROM read_parquet(" + Sql.formatFileList(objects)
                + ", hive_partitioning = false) AS rejects JOIN (VALUES " + files
                + ") AS owners(place, id, table_name, path) ON rejects.file_index = place AND "
                + Sql.quoteIdentifier(Column.FILE_ID.name()) + " = id";
    }

    /** As {@link #buildQuery}, for a topic: the path is {@code TOPIC/PARTITION}, and the line is the offset. */
    public static String buildTopicQuery(List<Path> objects, String table, String topic) {
        String position = Column.FILE_ID.name();
        return "SELECT " + Sql.quoteString(table) + ", " + Sql.quoteString(topic + "/") + " || "
                + RecordPosition.buildPartitionSql(position) + ", " + RecordPosition.buildOffsetSql(position)
                + ", reason, \"text\" FROM read_parquet(" + Sql.formatFileList(objects)
                + ", hive_partitioning = false)";
    }
}
