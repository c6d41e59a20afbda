package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.common.io.Resources;
import dev.freshet.bus.message.Job;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Maintains the 22 queries of TPC-H as derived tables at scale factor 0.01, with the generator and queries of Trino's tpch library. */
class TpchTest extends PropagatorFixture {
    private static final double SCALE_FACTOR = 0.01;

    /** Each refresh adds the orders, and their line items, whose keys are in one class of this modulus: about 0.1% of them. */
    private static final int REFRESH_MODULUS = 997;

    private static final Map<String, String> ORDER_KEYS = Map.of("orders", "o_orderkey", "lineitem", "l_orderkey");
    private static final Map<String, String> TIME_COLUMNS = Map.of("orders", "o_orderdate", "lineitem", "l_shipdate");

    @Test
    void refreshesEveryQueryFromUnderATenthOfTheHistory() throws IOException {
        Map<String, String> generated = new HashMap<>();
        TpchTable.getTables().forEach(table -> generated.put(table.getTableName(), defineAndGenerate(table)));
        generated.forEach((table, rows) -> replaceFile(
                table,
                0,
                rows
                        + (ORDER_KEYS.containsKey(table)
                                ? " WHERE " + ORDER_KEYS.get(table) + "::BIGINT % " + REFRESH_MODULUS + " > 0"
                                : "")));
        List<DefinitionFile> queries = new ArrayList<>();
        for (int number = 1; number <= 22; number++) {
            queries.add(DefinitionFile.of("q" + number, readQuery(number)));
        }
        warehouse
                .getCatalogLog()
                .commit(before -> new CatalogCompiler(engine)
                        .compile(before, queries, ChangeValidator.NONE)
                        .tables());
        runJobs(Job.Kind.UPDATE);
        long historyRowCount = ORDER_KEYS.keySet().stream()
                .mapToLong(table -> getDirectory(table).published().objects().getRowCount())
                .sum();

        ORDER_KEYS.forEach((table, key) -> replaceFile(
                table, 1, generated.get(table) + " WHERE " + key + "::BIGINT % " + REFRESH_MODULUS + " = 0"));
        runJobs(Job.Kind.UPDATE);

        Map<String, Long> rowsRead = new LinkedHashMap<>();
        for (DefinitionFile query : queries) {
            assertThat(verify(query.table()).ok()).as(query.table()).isTrue();
            if (getTable(query.table()).sources().stream().anyMatch(source -> ORDER_KEYS.containsKey(source.name()))) {
                rowsRead.put(
                        query.table(),
                        getLastCommit(query.table()).work().orElseThrow().rowsRead());
            }
        }
        assertThat(rowsRead)
                .hasSize(19)
                .allSatisfy((query, count) -> assertThat(count).as(query).isLessThan(historyRowCount / 10));
    }

    /** Defines the raw table, and returns a query of its rows. */
    private <E extends TpchEntity> String defineAndGenerate(TpchTable<E> table) {
        String name = table.getTableName();
        define(
                name,
                "files: " + name + ".csv\ncolumns: {"
                        + Sql.join(table.getColumns(), column -> column.getColumnName() + ": '" + getType(column) + "'")
                        + "}"
                        + (TIME_COLUMNS.containsKey(name) ? "\npartition: 30d\ntime: " + TIME_COLUMNS.get(name) : ""));
        return session.createTempTable(
                getTable(name).schema().columns(),
                Streams.stream(table.createGenerator(SCALE_FACTOR, 1, 1))
                        .map(row -> List.of(row.toLine().split("\\|", -1))
                                .subList(0, table.getColumns().size())));
    }

    private static String getType(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case INTEGER -> "int";
            case IDENTIFIER -> "bigint";
            case DATE -> "date";
            case DOUBLE -> "decimal(15,2)";
            case VARCHAR -> "text";
        };
    }

    /** The view of query 15 becomes a common table expression. */
    private static String readQuery(int number) throws IOException {
        URL resource = Resources.getResource(TpchTable.class, "queries/q" + number + ".sql");
        return Resources.toString(resource, StandardCharsets.UTF_8)
                .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)");
    }
}
