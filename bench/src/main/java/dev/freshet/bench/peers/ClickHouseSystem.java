package dev.freshet.bench.peers;

import dev.freshet.bench.polls.BenchmarkedSystem;
import dev.freshet.engine.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * ClickHouse, with the upper levels as materialized views into aggregating tables. It does not discover files, cannot
 * correct one, and does not sync its parts to disk.
 */
final class ClickHouseSystem implements BenchmarkedSystem {
    private static final String COLUMNS =
            "polled_at DateTime, router LowCardinality(String), iface LowCardinality(String),"
                    + " in_octets Int64, out_octets Int64, errors Int32, cpu Float64";
    private static final String MEASURES = "in_octets SimpleAggregateFunction(sum, Int64),"
            + " out_octets SimpleAggregateFunction(sum, Int64), errors SimpleAggregateFunction(sum, Int64),"
            + " cpu SimpleAggregateFunction(max, Float64), n SimpleAggregateFunction(sum, UInt64)";
    private static final String AGGREGATES =
            "sum(in_octets) AS in_octets, sum(out_octets) AS out_octets, sum(errors) AS errors, max(cpu) AS cpu";

    private final PeerProcess clickHouse = new PeerProcess(
            "node", PeerProcess.SOURCES.resolve("clickhouse/peer.js").toString());

    ClickHouseSystem() throws IOException {
        for (String statement : List.of(
                "SET session_timezone = 'UTC', max_insert_threads = "
                        + Runtime.getRuntime().availableProcessors(),
                "CREATE TABLE inventory (router String, region LowCardinality(String)) ENGINE = Memory",
                "INSERT INTO inventory SELECT * FROM file("
                        + Sql.quoteString(clickHouse.getDirectory() + "/inventory.csv") + ", CSVWithNames)",
                "CREATE TABLE polls (" + COLUMNS + ") ENGINE = MergeTree ORDER BY polled_at",
                "CREATE TABLE router_5m (slot DateTime, router LowCardinality(String), " + MEASURES
                        + ") ENGINE = AggregatingMergeTree ORDER BY (slot, router)",
                "CREATE TABLE region_1h (hour DateTime, region LowCardinality(String), " + MEASURES
                        + ") ENGINE = AggregatingMergeTree ORDER BY (hour, region)",
                "CREATE MATERIALIZED VIEW to_router_5m TO router_5m AS SELECT toStartOfFiveMinutes(polled_at) AS slot, router, "
                        + AGGREGATES + ", count() AS n FROM polls GROUP BY slot, router",
                "CREATE MATERIALIZED VIEW to_region_1h TO region_1h AS SELECT toStartOfHour(slot) AS hour, region, "
                        + AGGREGATES
                        + ", sum(n) AS n FROM router_5m JOIN inventory USING (router) GROUP BY hour, region")) {
            clickHouse.sendCommand(statement);
        }
    }

    @Override
    public void backfill(List<Path> files) throws IOException {
        insert(clickHouse.linkFiles(files) + "/*.csv.gz");
    }

    @Override
    public void loadLiveFile(Path file, Instant minute) throws IOException {
        insert(file.toString());
        long hour = minute.truncatedTo(ChronoUnit.HOURS).getEpochSecond();
        if (clickHouse
                        .queryNumbers("SELECT sum(n) FROM region_1h WHERE hour >= toDateTime(" + hour + ")")
                        .get(0)
                != BenchmarkedSystem.countExpectedRows(minute)) {
            throw new IllegalStateException("ClickHouse's third level does not show " + minute);
        }
    }

    @Override
    public List<Long> queryTotals() throws IOException {
        return clickHouse.queryNumbers("SELECT sum(n), sum(in_octets), uniqExact(hour, region) FROM region_1h");
    }

    @Override
    public void close() {
        clickHouse.close();
    }

    private void insert(String files) throws IOException {
        clickHouse.sendCommand("INSERT INTO polls SELECT * FROM file(" + Sql.quoteString(files) + ", CSVWithNames, "
                + Sql.quoteString(COLUMNS) + ")");
    }
}
