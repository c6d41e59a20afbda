package dev.freshet.analyzer.prune;

import dev.freshet.analyzer.validation.AnalyzerFixtures;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.engine.parquet.StatisticsTimeParser;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Tables of real Parquet objects, whose rows are also kept in the engine so that any choice of objects is quick to read. */
final class ParquetTableFixture implements AutoCloseable {
    static final Schema SCHEMA = AnalyzerFixtures.createSchema(
            "t TIMESTAMP",
            "k INTEGER",
            "v BIGINT",
            "e TIMESTAMP WITH TIME ZONE",
            "day DATE",
            "s VARCHAR",
            "x DOUBLE",
            "f FLOAT",
            "n DECIMAL(6,2)",
            "up BOOLEAN");

    private final Path directory;
    private final SqlEngine engine;
    private final SqlSession session;
    private final Map<String, ObjectPruner.PinnedTable> tables = new TreeMap<>();
    private int objectCount;

    ParquetTableFixture(Path directory) {
        this.directory = directory;
        engine = new SqlEngine(
                new SqlEngine.ResourceLimits(List.of(directory), directory.resolve("spill"), 512L << 20, 1));
        session = engine.openSession();
        session.execute("CREATE TEMP TABLE stored AS SELECT '' AS key, * FROM ("
                + ParquetScan.of(SCHEMA.columns(), List.of(), List.of()) + ")");
    }

    /** Writes the rows of a query as one object with these columns, which may be an older set. */
    void addObject(String table, List<Column> columns, String rows) {
        String key = table + ++objectCount;
        ParquetWriter.WrittenFile file = ParquetWriter.write(session, rows, columns, 0, directory.resolve(key))
                .get(0);
        DataObject.ColumnStatistics time = file.statistics().get(columns.get(0).id());
        TimeRange range = TimeRange.closed(
                time.min().flatMap(StatisticsTimeParser::parse).orElseThrow(),
                time.max().flatMap(StatisticsTimeParser::parse).orElseThrow());
        DataObject object = new DataObject(key, range, file.rows(), file.bytes(), 0, file.layout(), file.statistics());
        ObjectIndex before = tables.containsKey(table) ? tables.get(table).objects() : ObjectIndex.EMPTY;
        tables.put(table, new ObjectPruner.PinnedTable(SCHEMA, before.plus(List.of(object))));
        session.execute("INSERT INTO stored SELECT " + Sql.quoteString(key) + ", * FROM ("
                + ParquetScan.of(SCHEMA.columns(), List.of(object), List.of(file.file())) + ")");
    }

    Map<String, List<DataObject>> listAllObjects(ValidatedQuery query) {
        return query.getTables().stream()
                .collect(Collectors.toMap(
                        name -> name, name -> tables.get(name).objects().getAll()));
    }

    Map<String, List<DataObject>> listPrunedObjects(ValidatedQuery query, List<?> parameters, Instant now) {
        Map<String, Object> named = new HashMap<>();
        parameters.forEach(value -> named.put(Integer.toString(named.size() + 1), value));
        return ObjectPruner.selectObjects(
                query,
                query.getTables().stream().collect(Collectors.toMap(name -> name, tables::get)),
                named,
                TimeRange.closed(now, now));
    }

    /** The rows of the answer over some objects, as sorted texts. */
    List<String> runQuery(ValidatedQuery query, List<?> parameters, Map<String, List<DataObject>> objects) {
        Map<String, String> relations = new TreeMap<>();
        objects.forEach((name, selected) -> relations.put(
                name,
                "SELECT * EXCLUDE (key) FROM stored WHERE list_contains(["
                        + Sql.join(selected, object -> Sql.quoteString(object.key())) + "], key)"));
        return session.queryStream(
                "SELECT answer::VARCHAR FROM (" + Sql.withRelations(relations, query.getSql()) + ") answer ORDER BY 1",
                parameters,
                result -> {
                    List<String> rows = new ArrayList<>();
                    while (result.next()) {
                        rows.add(result.getString(1));
                    }
                    return rows;
                });
    }

    @Override
    public void close() {
        session.close();
        engine.close();
    }
}
