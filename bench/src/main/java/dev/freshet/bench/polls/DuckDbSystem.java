package dev.freshet.bench.polls;

import dev.freshet.engine.Sql;
import dev.freshet.model.time.TimePartitioning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.FileUtils;

/** The lower bound: three statements to Parquet in this process, with no discovery, log, input validation or fsync. */
public final class DuckDbSystem implements BenchmarkedSystem {
    private static final String COLUMNS =
            "{polled_at: 'TIMESTAMP', router: 'VARCHAR', iface: 'VARCHAR', in_octets: 'BIGINT',"
                    + " out_octets: 'BIGINT', errors: 'INTEGER', cpu: 'DOUBLE'}";

    private final Path directory = Files.createTempDirectory("freshet-duckdb");
    private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");
    private final Map<Instant, List<Path>> pollsBySlot = new HashMap<>();
    private final Map<Instant, Set<Path>> slotsByHour = new HashMap<>();
    private final Set<Path> hours = new HashSet<>();

    public DuckDbSystem() throws SQLException, IOException {
        Path inventory = Files.writeString(directory.resolve("inventory.csv"), Polls.generateInventory());
        execute("SET preserve_insertion_order = false");
        execute("CREATE TABLE inventory AS FROM read_csv(" + Sql.formatFileList(List.of(inventory)) + ")");
    }

    @Override
    public void backfill(List<Path> files) throws SQLException {
        Path polls = writeParquet(formatCsvScan(files), "polls");
        Path slots = writeParquet(formatQueryOverFiles("polls", List.of(polls), Polls.ROUTER_5M), "router_5m");
        hours.add(writeParquet(formatQueryOverFiles("router_5m", List.of(slots), Polls.REGION_1H), "region_1h"));
    }

    @Override
    public void loadLiveFile(Path file, Instant minute) throws SQLException {
        Instant slot = TimePartitioning.of(Duration.ofMinutes(5)).floor(minute);
        Instant hour = minute.truncatedTo(ChronoUnit.HOURS);
        List<Path> polls = pollsBySlot.computeIfAbsent(slot, any -> new ArrayList<>());
        polls.add(writeParquet(formatCsvScan(List.of(file)), "polls-" + minute.getEpochSecond()));
        Set<Path> slots = slotsByHour.computeIfAbsent(hour, any -> new HashSet<>());
        slots.add(writeParquet(
                formatQueryOverFiles("polls", polls, Polls.ROUTER_5M), "router_5m-" + slot.getEpochSecond()));
        Path regions = writeParquet(
                formatQueryOverFiles("router_5m", slots, Polls.REGION_1H), "region_1h-" + hour.getEpochSecond());
        hours.add(regions);
        if (queryTotals(List.of(regions)).get(0) != BenchmarkedSystem.countExpectedRows(minute)) {
            throw new IllegalStateException("DuckDB's third level does not show " + minute);
        }
    }

    @Override
    public List<Long> queryTotals() throws SQLException {
        return queryTotals(hours);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
        FileUtils.deleteQuietly(directory.toFile());
    }

    private List<Long> queryTotals(Collection<Path> regions) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(formatQueryOverFiles("region_1h", regions, Polls.TOTALS))) {
            result.next();
            return List.of(result.getLong(1), result.getLong(2), result.getLong(3));
        }
    }

    static String formatCsvScan(List<Path> files) {
        return "FROM read_csv(" + Sql.formatFileList(files) + ", auto_detect = false, header = true, columns = "
                + COLUMNS + ")";
    }

    private static String formatQueryOverFiles(String table, Collection<Path> files, String query) {
        return "WITH " + table + " AS (FROM read_parquet(" + Sql.formatFileList(List.copyOf(files)) + ")) " + query;
    }

    private Path writeParquet(String query, String name) throws SQLException {
        Path file = directory.resolve(name + ".parquet");
        execute(formatCopy(query, file));
        return file;
    }

    static String formatCopy(String query, Path file) {
        return "COPY (" + query + ") TO " + Sql.quoteString(file.toString())
                + " (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1)";
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
