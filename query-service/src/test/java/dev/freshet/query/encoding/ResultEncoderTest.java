package dev.freshet.query.encoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.result.BoundQuery;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultEncoderTest {
    private static final ResultEncoder JSON = new JsonEncoder(Map::of);
    private static final String FAILS_LATE =
            "SELECT CASE WHEN range < 200000 THEN repeat('x', 100) || range ELSE error('boom') END AS n FROM range(200001)";

    @TempDir
    static Path folder;

    private static SqlEngine engine;

    @BeforeAll
    static void open() {
        engine = new SqlEngine(new SqlEngine.ResourceLimits(List.of(folder), folder.resolve("spill"), 512L << 20, 1));
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            9007199254740993                                    | 9007199254740993
            170141183460469231731687303715884105727::HUGEINT    | 170141183460469231731687303715884105727
            18446744073709551615::UBIGINT                       | 18446744073709551615
            12345678901234567890.123456789::DECIMAL(38,9)       | 12345678901234567890.123456789
            0.00000001::DECIMAL(9,8)                            | 0.00000001
            0.1::DOUBLE + 0.2::DOUBLE                           | 0.30000000000000004
            1.1::FLOAT                                          | 1.1
            ['nan'::DOUBLE, 'inf', '-inf', NULL]                | ["NaN","Infinity","-Infinity",null]
            'nan'::DOUBLE                                       | "NaN"
            0::BIGINT                                           | 0
            NULL::BIGINT                                        | null
            NULL::TIMESTAMP                                     | null
            NULL::VARCHAR                                       | null
            true                                                | true
            TIMESTAMP '1970-01-01'                              | "1970-01-01T00:00:00Z"
            TIMESTAMP '1969-12-31 23:59:59.999999'              | "1969-12-31T23:59:59.999999Z"
            TIMESTAMP '1500-03-01 10:00:00.12'                  | "1500-03-01T10:00:00.120Z"
            TIMESTAMPTZ '2024-01-01 10:00:00+02'                | "2024-01-01T08:00:00Z"
            TIMESTAMP_NS '2024-01-01 10:00:00.123456789'        | "2024-01-01T10:00:00.123456789Z"
            TIMESTAMP_S '2024-01-01 10:00:00'                   | "2024-01-01T10:00:00Z"
            'infinity'::TIMESTAMP                               | "infinity"
            '-infinity'::TIMESTAMPTZ                            | "-infinity"
            '-infinity'::DATE                                   | "-infinity"
            DATE '2024-02-29'                                   | "2024-02-29"
            TIME '10:00:00'                                     | "10:00:00"
            INTERVAL 3 DAY                                      | "3 days"
            'abc'::BLOB                                         | "YWJj"
            concat('a"é😀', chr(10))                                 | "a\\"é😀\\n"
            {'at': [TIMESTAMP '2024-01-01'], 'n': {'d': 1.50}}  | {"at":["2024-01-01T00:00:00Z"],"n":{"d":1.50}}
            MAP {DATE '2024-01-01': [1]}                        | {"2024-01-01":[1]}
            '{"a": [1.10, NaN, 1e999, 123456789012345678901],}'::JSON | {"a":[1.10,"NaN",1e999,123456789012345678901]}
            '[nan, -inf, INFINITY, {"inf": "a nan"}]'::JSON     | ["NaN","-Infinity","Infinity",{"inf":"a nan"}]
            """)
    void encodesEachJsonTypeExactly(String expression, String expected) {
        assertThat(encodeToText(JSON, "SELECT " + expression)).endsWith("\"rows\":[[" + expected + "]]}");
    }

    @Test
    void preservesRepeatedColumnNames() {
        String sql = "SELECT 1 AS a, 'x' AS a, 2.5 AS \"B c\"";

        assertThat(encodeToText(JSON, sql))
                .startsWith("{\"columns\":[{\"name\":\"a\",\"type\":\"INTEGER\"},{\"name\":\"a\",\"type\":\"VARCHAR\"},"
                        + "{\"name\":\"B c\",\"type\":\"DECIMAL(2,1)\"}]");
        assertThat(encodeToText(new NdjsonEncoder(), sql + " FROM range(2)"))
                .isEqualTo("{\"a\":1,\"a_1\":\"x\",\"B c\":2.5}\n".repeat(2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "BIGINT",
                "INTEGER",
                "SMALLINT",
                "TINYINT",
                "HUGEINT",
                "DECIMAL(4,1)",
                "DECIMAL(18,9)",
                "DECIMAL(38,0)",
                "DECIMAL(9,2)[]",
                "DOUBLE",
                "FLOAT",
                "BOOLEAN",
                "VARCHAR",
                "DATE",
                "TIMESTAMP",
                "TIMESTAMPTZ",
                "UHUGEINT",
                "INTERVAL",
                "JSON"
            })
    void encodesBatchesLikeSingleValues(String type) {
        String sql = """
                SELECT TRY_CAST(texts[range %% (len(texts) + 1)] AS %s) AS v, range FROM range(5000), (SELECT [
                  '0', '1', '-128', '2147483647', '-9223372036854775808', '-170141183460469231731687303715884105728',
                  '170141183460469231731687303715884105727', '-0.000000001', '1.1', '1e23', '2e-3', 'nan', '-inf', 'infinity',
                  '-infinity', '1970-01-01', '1500-03-01 10:00:00.12', '0044-03-15 (BC) 01:02:03.000004', '20000-01-01', '3 days',
                  '[1.5]', '', '=1+1', ' -2', 'a,b;c', 'é😀"' || chr(10) || chr(0) || chr(92) || chr(127), repeat('é😀', 3000)
                ] AS texts)""".formatted(type);

        for (ResultEncoder writer : List.of(
                JSON,
                new NdjsonEncoder(),
                new CsvEncoder(CsvEncoder.FormulaPolicy.KEPT),
                new CsvEncoder(CsvEncoder.FormulaPolicy.ESCAPED))) {
            ByteArrayOutputStream batched = new ByteArrayOutputStream();
            write(writer, sql, BoundQuery.MIN_ROWS_FOR_BATCHES, batched);
            assertThat(batched.toString(StandardCharsets.UTF_8)).isEqualTo(encodeToText(writer, sql));
        }
    }

    @Test
    void formatsTimestampsLikeTheJdk() {
        List<Long> micros = new Random(1)
                .longs(3000)
                .map(any -> any >> (1 + (any & 31)))
                .flatMap(any -> LongStream.of(any, any / 1000 * 1000, any / 1_000_000 * 1_000_000))
                .boxed()
                .toList();

        String csv = encodeToText(
                new CsvEncoder(CsvEncoder.FormulaPolicy.KEPT),
                "SELECT make_timestamp(unnest(" + micros + "::BIGINT[]))");

        assertThat(csv.lines().skip(1).toList())
                .isEqualTo(micros.stream()
                        .map(each -> Instant.EPOCH.plus(each, ChronoUnit.MICROS).toString())
                        .toList());
    }

    @Test
    void roundTripsCsv() throws IOException {
        String sql =
                "SELECT unnest(['plain', '', NULL, 'a,b', 'say \"hi\"', 'two' || chr(10) || 'lines', ' =1+1']) AS t,"
                        + " TIMESTAMP '2024-01-01 10:00:00.5' AS \"at\", 1 / 3 AS third";
        Path file = Files.write(
                folder.resolve("back.csv"), encodeToBytes(new CsvEncoder(CsvEncoder.FormulaPolicy.KEPT), sql));

        assertThat(encodeToText(
                        JSON,
                        "FROM read_csv(" + Sql.formatFileList(List.of(file)) + ", allow_quoted_nulls = false,"
                                + " types = ['VARCHAR', 'TIMESTAMP', 'DOUBLE'])"))
                .isEqualTo(encodeToText(JSON, sql));
    }

    @Test
    void escapesFormulasButNotNumbers() {
        String sql = "SELECT '=1+1' AS \"@head\", ' +cmd' AS b, -5 AS c, -1.5e-7 AS d, '-2+3' AS e, 'a;=b' AS f";

        assertThat(encodeToText(new CsvEncoder(CsvEncoder.FormulaPolicy.ESCAPED), sql))
                .isEqualTo("\"'@head\",b,c,d,e,f\n\"'=1+1\",\"' +cmd\",-5,-1.5E-7,\"'-2+3\",\"a;=b\"\n");
    }

    @Test
    void encodesArrowRowsInOrder() throws IOException {
        List<String> read = readArrow(encodeToBytes(
                new ArrowEncoder(),
                "SELECT (['a', 'b'][range % 2 + 1])::ENUM('a', 'b'), range::HUGEINT FROM range(70000)"));

        assertThat(read).hasSize(70_000).startsWith("0", "1").endsWith("69999");
    }

    @Test
    void preservesWideIntegersAndOrderInParquet() throws IOException {
        String sql = "SELECT (9007199254740993 + range)::HUGEINT AS n, NULL AS nothing FROM range(3) ORDER BY n DESC";
        Path scratch = Files.createDirectory(folder.resolve("parquet"));
        Path file = Files.write(
                folder.resolve("back.parquet"), encodeToBytes(new ParquetEncoder(scratch.toString(), 1 << 20), sql));

        assertThat(encodeToText(new NdjsonEncoder(), "FROM read_parquet(" + Sql.formatFileList(List.of(file)) + ")"))
                .isEqualTo(encodeToText(new NdjsonEncoder(), sql))
                .startsWith("{\"n\":9007199254740995,");
        assertThatThrownBy(() -> encodeToBytes(
                        new ParquetEncoder(scratch.toString(), 1000), "SELECT hash(range) FROM range(10000)"))
                .hasMessageContaining("largest-parquet (1000 bytes)");
        assertThat(scratch).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, BoundQuery.MIN_ROWS_FOR_BATCHES})
    void marksPartialResultAsMalformed(long rowsRead) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        Path csv = Files.write(
                folder.resolve("cut.csv"),
                encodeWithErrorMarker(new CsvEncoder(CsvEncoder.FormulaPolicy.KEPT), rowsRead));
        byte[] json = encodeWithErrorMarker(JSON, rowsRead);
        byte[] ndjson = encodeWithErrorMarker(new NdjsonEncoder(), rowsRead);
        byte[] arrow = encodeWithErrorMarker(new ArrowEncoder(), rowsRead);

        assertThatThrownBy(() -> mapper.readTree(json)).isInstanceOf(IOException.class);
        assertThatThrownBy(
                        () -> mapper.readerFor(Object.class).readValues(ndjson).readAll())
                .isInstanceOf(IOException.class);
        assertThatThrownBy(() -> readArrow(arrow)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> encodeToText(
                        JSON,
                        "SELECT count(n) FROM read_csv(" + Sql.formatFileList(List.of(csv))
                                + ", auto_detect = false, header = true, columns = {n: 'VARCHAR'})"))
                .hasMessageContaining("unterminated quote");
    }

    private static byte[] encodeWithErrorMarker(ResultEncoder writer, long rowsRead) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThatThrownBy(() -> write(writer, FAILS_LATE, rowsRead, out))
                .hasMessageContaining("boom")
                .isInstanceOfSatisfying(FreshetException.class, failure -> {
                    assertThat(failure.code()).isEqualTo(ErrorCode.SQL_FAILED);
                    assertThat(out.size()).isGreaterThan(100_000);
                    out.writeBytes(writer.createErrorMarker(failure));
                });
        return out.toByteArray();
    }

    /** The values of the last column. */
    private static List<String> readArrow(byte[] stream) throws IOException {
        List<String> values = new ArrayList<>();
        try (RootAllocator allocator = new RootAllocator();
                ArrowStreamReader reader = new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
            while (reader.loadNextBatch()) {
                var vectors = reader.getVectorSchemaRoot().getFieldVectors();
                var last = vectors.get(vectors.size() - 1);
                IntStream.range(0, last.getValueCount())
                        .forEach(row -> values.add(last.getObject(row).toString()));
            }
        }
        return values;
    }

    private static String encodeToText(ResultEncoder writer, String sql) {
        return new String(encodeToBytes(writer, sql), StandardCharsets.UTF_8);
    }

    private static byte[] encodeToBytes(ResultEncoder writer, String sql) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        write(writer, sql, 0, out);
        return out.toByteArray();
    }

    private static void write(ResultEncoder writer, String sql, long rowsRead, OutputStream out) {
        try (SqlSession session = engine.openSession()) {
            writer.write(new BoundQuery(session, sql, List.of(), rowsRead), out);
        }
    }
}
