package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.analysis.IncrementalPlanner;
import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.bus.message.Job;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import dev.freshet.engine.parquet.ParquetTypeMapping;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every type and aggregate of the engine is either stored exactly or rejected when the table is defined. */
class EngineTypesTest extends PropagatorFixture {
    @Test
    void storesOrRejectsEveryType() {
        Map<String, String> expressions = new TreeMap<>();
        session.queryList("SELECT column_name FROM (DESCRIBE FROM test_all_types())", row -> row.getString(1))
                .forEach(name -> expressions.put(name, Sql.quoteIdentifier(name)));
        // The documented range of a stored HUGEINT is 38 digits.
        expressions.put("hugeint", "hugeint // 2");
        expressions.put("variant", "int::VARIANT");
        expressions.put("tuple", "(int, varchar)");
        expressions.put("nested", "{'a': [uhugeint], 'b': time_tz, 'c': [interval]}");
        SoftAssertions softly = new SoftAssertions();
        List<String> rejected = new ArrayList<>();
        expressions.forEach((name, expression) -> {
            String query = "SELECT " + expression + " AS value FROM test_all_types()";
            String type = session.queryOne("SELECT column_type FROM (DESCRIBE " + query + ")", row -> row.getString(1));
            if (ParquetTypeMapping.findUnsupportedPart(type).isPresent()) {
                rejected.add(name);
                return;
            }
            define("typed_" + name, "sql: |\n  SELECT CAST(NULL AS " + type + ") AS value FROM polls");
            softly.assertThatCode(() -> assertRoundTrip(getTable("typed_" + name), query))
                    .as(type)
                    .doesNotThrowAnyException();
        });

        softly.assertAll();
        assertThat(rejected).containsExactly("empty_struct");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k COLLATE NOCASE           | COLLATE
            reservoir_quantile(v, 0.5) | reservoir_quantile
            struct_pack()              | STRUCT
            bitstring_agg(v)           | bitstring_agg
            """)
    void rejectsDefinitionThatCannotBeExact(String expression, String cause) {
        assertThat(findProblems("SELECT " + expression + " AS value FROM polls"))
                .singleElement()
                .asString()
                .contains(cause);
    }

    @Test
    void maintainsOrRejectsEveryAggregate() {
        List<String> names = session.queryList(
                "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate' ORDER BY 1",
                row -> row.getString(1));
        Map<String, String> calls = new TreeMap<>();
        for (String name : names) {
            Stream.of("(v)", "(v, v)", "(v > 9)", "(v, 0.5)", "(k)", "()")
                    .map(arguments -> name + arguments)
                    .filter(this::canBind)
                    .findFirst()
                    .filter(call -> findProblems("SELECT " + call + " AS value FROM polls")
                            .isEmpty())
                    .ifPresent(call -> calls.put(name, call + " AS of_" + name));
        }
        // One aggregate that cannot be merged makes its table recompute, so those that can be get a table of their own.
        Map<Boolean, String> selectLists = new HashMap<>(calls.values().stream()
                .collect(Collectors.partitioningBy(this::isMergeable, Collectors.joining(", "))));
        // The result of first, list and the like depends on the row order, unless the call states it.
        selectLists.compute(false, (key, list) -> list.replaceAll("(?<!\\()\\) AS", " ORDER BY t) AS"));
        selectLists.forEach((isMerged, list) -> defineDerived(
                isMerged ? "merged" : "recomputed",
                "SELECT date_trunc('day', t) AS t, " + list + " FROM polls GROUP BY 1",
                "partition: 1d"));

        load(selectHourlyRows(30));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-02 20:00:00", 77));
        runJobs(Job.Kind.UPDATE);

        assertThat(calls).hasSizeGreaterThan(names.size() / 2);
        assertThat(getLastCommit("merged").work().orElseThrow().method().getLabel())
                .isEqualTo("merge");
        assertThat(Stream.of("merged", "recomputed").map(this::verify))
                .allSatisfy(result -> assertThat(result.ok()).as("%s", result).isTrue());
    }

    @Test
    void maintainsEveryTypeByKey() {
        policy = StatePolicy.ALWAYS;
        List<String> values = new ArrayList<>();
        for (List<String> column : session.queryList(
                "DESCRIBE FROM test_all_types()", row -> List.of(row.getString(1), row.getString(2)))) {
            // The extreme values of these types cannot be stored, or cannot be read from their text.
            if (ParquetTypeMapping.findUnsupportedPart(column.get(1)).isEmpty()
                    && !Set.of("hugeint", "bignum", "union", "large_enum").contains(column.get(0))) {
                String texts = session.queryOne(
                        "SELECT list(" + Sql.quoteIdentifier(column.get(0))
                                + "::VARCHAR)::VARCHAR FROM test_all_types()",
                        row -> row.getString(1));
                values.add("TRY_CAST((" + Sql.quoteString(texts) + "::VARCHAR[])[v % 3 + 1] AS " + column.get(1)
                        + ") AS of_" + column.get(0));
            }
        }
        String typed = "SELECT v, " + String.join(", ", values) + " FROM polls";
        define("grouped", "sql: |\n  SELECT * EXCLUDE (v), count(*) AS n FROM (" + typed + ") GROUP BY ALL");
        define("first_rows", "sql: |\n  FROM (" + typed + ") ORDER BY v LIMIT 4");
        for (int firstValue = 0; firstValue < 3; firstValue++) {
            replaceFile(
                    "polls", 0, "FROM (" + selectHourlyRows(8) + ") AS file(t, k, v, x) WHERE v >= " + firstValue * 3);
            runJobs(Job.Kind.UPDATE);
        }
        for (String name : List.of("grouped", "first_rows")) {
            assertThat(getLastCommit(name).work().orElseThrow().method())
                    .as(name)
                    .isEqualTo(UpdateMethod.DELTA);
            assertMatchesQuery(name);
        }
    }

    private boolean isMergeable(String item) {
        Schema source = getTable("polls").schema();
        ValidatedQuery query = new SqlValidator(engine).validateDefinition("SELECT " + item + " FROM polls");
        Schema result =
                Schema.EMPTY.evolve(OutputColumns.describe(session, query, Map.of("polls", source)), Optional.empty());
        return IncrementalPlanner.findPlan(query, result, Map.of("polls", source), Set.of("polls"), Map.of())
                .isPresent();
    }

    private boolean canBind(String call) {
        try {
            queryRows("SELECT " + call + " AS value FROM polls");
            return true;
        } catch (FreshetException e) {
            return false;
        }
    }

    private List<String> findProblems(String sql) {
        return new CatalogCompiler(engine)
                        .compile(
                                warehouse.getCatalogLog().fetchLatest(),
                                List.of(DefinitionFile.of("candidate", "sql: |\n  " + sql)),
                                ChangeValidator.NONE)
                        .problems()
                        .stream()
                        .map(Object::toString)
                        .toList();
    }

    private void assertRoundTrip(Table table, String query) {
        try (ObjectStager staging = writer.createStager(warehouse.getLog(table).fetchLatest())) {
            List<DataObject> objects = staging.writeRows(session, table, query, 3);
            staging.upload(objects);
            try (OpenRelation stored =
                    reader.open(table.schema(), table.schema().columns(), objects, TimeRanges.ALL)) {
                assertThat(describeValues(stored.sql())).isEqualTo(describeValues(query));
            }
        }
    }

    private List<String> describeValues(String query) {
        return session.queryList(
                "SELECT concat(typeof(value), ' ', value::VARCHAR) FROM (" + query + ") ORDER BY 1",
                row -> row.getString(1));
    }
}
