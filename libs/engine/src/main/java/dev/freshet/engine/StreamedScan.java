package dev.freshet.engine;

import dev.freshet.model.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A relation that the engine reads from a {@link ScanSource} while a statement runs, so that only the splits in progress are on
 * local disk. The source is asked only for the columns that the statement uses, and for no split after a {@code LIMIT} is
 * reached. Any number of statements may read it, on any engine of the process, until it is closed.
 */
public final class StreamedScan implements AutoCloseable {
    private static final Map<String, StreamedScan> OPEN_SCANS = new ConcurrentHashMap<>();

    private final String id;
    private final List<Column> columns;
    private final ScanSource source;

    private StreamedScan(String id, List<Column> columns, ScanSource source) {
        this.id = id;
        this.columns = List.copyOf(columns);
        this.source = source;
    }

    /** Whether the values of all {@code columns} can be streamed without loss, which {@link #open} requires. */
    public static boolean supportsColumns(List<Column> columns) {
        return columns.stream().map(Column::type).allMatch(ValueEncoding::isLossless);
    }

    public static StreamedScan open(List<Column> columns, ScanSource source) {
        return open(UUID.randomUUID().toString(), columns, source);
    }

    /** Opens a scan under the id that it has in another process, so that SQL which was built there can read it. */
    public static StreamedScan open(String id, List<Column> columns, ScanSource source) {
        StreamedScan scan = new StreamedScan(id, columns, source);
        OPEN_SCANS.put(scan.id, scan);
        return scan;
    }

    /** Returns the open scans that {@code sql} reads. It must not contain a user's text. */
    public static List<StreamedScan> findReadBy(String sql) {
        return OPEN_SCANS.values().stream()
                .filter(scan -> sql.contains(scan.id))
                .toList();
    }

    public String getId() {
        return id;
    }

    static StreamedScan getById(String id) {
        return Optional.ofNullable(OPEN_SCANS.get(id))
                .orElseThrow(() -> new IllegalStateException("No streamed scan with id '" + id + "' is open."));
    }

    /** The query that returns all rows, in no defined order. */
    public String getSql() {
        String selectList = IntStream.range(0, columns.size())
                .mapToObj(index -> ValueEncoding.of(columns.get(index).type())
                                .formatDecoding(
                                        StreamedScanFunction.getColumnName(index),
                                        columns.get(index).type())
                        + " AS " + Sql.quoteIdentifier(columns.get(index).name()))
                .collect(Collectors.joining(", "));
        return "SELECT " + selectList + " FROM " + StreamedScanFunction.NAME + "(" + Sql.quoteString(id) + ")";
    }

    public List<Column> getColumns() {
        return columns;
    }

    public ScanSource getSource() {
        return source;
    }

    @Override
    public void close() {
        OPEN_SCANS.remove(id);
    }
}
