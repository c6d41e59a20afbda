package dev.freshet.formats.conversion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueConverterTest {
    /** The value follows canonical ones, so that a column has both parsed and unparsed values. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint        | 1                   | 3.7                              |
            bigint        | 1                   | 0x10                             |
            bigint        | 1                   | 0b11                             |
            bigint        | 1                   | 9007199254740993                 | 9007199254740993
            bigint        | 1                   | 9007199254740993.5               |
            bigint        | 1                   | 9223372036854775808              |
            bigint        | 1                   | 3.0                              | 3
            bigint        | 1                   | 1.5e3                            | 1500
            bigint        | 1                   | 1e-1                             |
            bigint        | 1                   | nan                              |
            bigint        | 9007199254740993    | +007                             | 7
            bigint        | 9007199254740993    | 3.7                              |
            bigint        | 9007199254740993    | 0x10                             |
            int           | 1                   | 2147483648                       |
            ubigint       | 1                   | 18446744073709551615             | 18446744073709551615
            ubigint       | 1                   | 9223372036854775808              | 9223372036854775808
            ubigint       | 1                   | 18446744073709551616             |
            ubigint       | 1                   | -1                               |
            bigint        | 1                   | -9223372036854775808             | -9223372036854775808
            bigint        | 1                   | 18446744073709551617             |
            double        | 1.5                 | 1e999                            |
            double        | 1.5                 | 1,5                              |
            double        | 1.5                 | -Infinity                        | -inf
            decimal(5,2)  | 1.5                 | 1.239                            |
            decimal(5,2)  | 1.5                 | 1.2300                           | 1.23
            decimal(5,2)  | 1.5                 | 1234                             |
            boolean       | true                | No                               | false
            boolean       | true                | 2                                |
            json          | 1                   | {a}                              |
            date          | 2024-01-01          | 20240229                         | 2024-02-29
            date          | 2024-01-01          | 2024-01-02 00:00:00              | 2024-01-02
            date          | 2024-01-01          | 2024-01-02 10:00:00              |
            date          | 2024-01-01          | 01/02/03                         |
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01 10:00:00+02:00        | 2024-01-01 08:00:00
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01T10:00:00.25-0130      | 2024-01-01 11:30:00.25
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01 10:00:00 +0200        | 2024-01-01 08:00:00
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01T10:00+02              | 2024-01-01 08:00:00
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01t10:00:00,5z           | 2024-01-01 10:00:00.5
            timestamp     | 2024-01-01 00:00:00 | 20240101T103000Z                 | 2024-01-01 10:30:00
            timestamp     | 2024-01-01 00:00:00 | 2024/1/2 9:05 UTC                | 2024-01-02 09:05:00
            timestamp     | 2024-01-01 00:00:00 | 2024-01-02                       | 2024-01-02 00:00:00
            timestamp     | 2024-01-01 00:00:00 | 1899-12-31 00:00:00              | 1899-12-31 00:00:00
            timestamp     | 2024-01-01 00:00:00 | infinity                         |
            timestamp     | 2024-01-01 00:00:00 | epoch                            |
            timestamp     | 2024-01-01 00:00:00 | 24-01-02 10:00:00                |
            timestamp     | 2024-01-01 00:00:00 | 01/02/2024                       |
            timestamp     | 2024-01-01 00:00:00 | 2024-02-30 10:00:00              |
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01 10:00:00 PM           |
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01 10:00:00 EST          |
            timestamp     | 2024-01-01 00:00:00 | 2024-01-01 10:00:00+99           |
            """)
    void convertsExactlyOrRejects(String type, String plain, String cell, @Nullable String expected) {
        TestFeed.Result result = TestFeed.load(
                "columns: {v: '" + type + "', n: int}", "v;n\n" + (plain + ";1\n").repeat(20) + cell + ";2\n");
        assertThat(result.rows().subList(20, result.rows().size()))
                .isEqualTo(expected == null ? List.of() : List.of(expected + "|2"));
        assertThat(result.getRejectedLines()).isEqualTo(expected == null ? List.of(22) : List.of());
    }

    @Test
    void triesTimeFormatsInOrder() {
        TestFeed.Result result = TestFeed.load(
                """
                columns:
                  t: {type: timestamp, format: [iso, "%m/%d/%Y %H:%M", "%m/%d/%y %H:%M", epoch_s, epoch_ms]}
                """, "t\n1/22/2020 7:00\n1/23/20 17:00\n2020-02-02T23:43:02\n1700000000.5\n1700000000123\ninfinity\n");
        assertThat(result.rows())
                .containsExactly(
                        "2020-01-22 07:00:00",
                        "2020-01-23 17:00:00",
                        "2020-02-02 23:43:02",
                        "2023-11-14 22:13:20.5",
                        "2023-11-14 22:13:20.123");
        assertThat(result.rejects()).singleElement().asString().startsWith("7|").contains("`columns.t.format`");
    }

    @Test
    void appliesTimezoneOnlyWithoutOffset() {
        String table = """
                columns:
                  t: {type: timestamp, format: [iso, "%d.%m.%Y %H:%M %z", "%d.%m.%Y %H:%M", epoch_s]}
                timezone: ZONE
                """;
        String plain = "t\n2024-07-01 12:00:00\n2024-01-01 12:00:00\n";
        assertThat(TestFeed.load(table.replace("ZONE", "Europe/Paris"), plain).rows())
                .containsExactly("2024-07-01 10:00:00", "2024-01-01 11:00:00");
        assertThat(TestFeed.load(table.replace("ZONE", "'+05:30'"), plain).rows())
                .containsExactly("2024-07-01 06:30:00", "2024-01-01 06:30:00");
        String mixed = "t\n2024-07-01T12:00:00Z\n01.07.2024 12:00 +0000\n01.07.2024 14:00\n1719835200\n";
        assertThat(TestFeed.load(table.replace("ZONE", "Europe/Paris"), mixed).rows())
                .hasSize(4)
                .containsOnly("2024-07-01 12:00:00");
    }

    @Test
    void evaluatesExpressionsOverColumnsAndCaptures() {
        TestFeed.Result result = new TestFeed("""
                files: "{year}/{site}.csv"
                columns:
                  twice: {type: int, expr: score * 2}
                  score: {type: int, from: Score, expr: "rtrim(score, '%')"}
                  clock: text
                  t: {type: timestamp, expr: "year(file_time) || '-01-02 ' || clock"}
                  n: {type: int, expr: "split_part(site, '-', 2)::INT // (twice // 100)::INT + clock[1]::INT"}
                time: t
                """)
                .addFile(
                        "2024/a-7.csv",
                        "Score,clock\n97%,10:00+02:00\n9.5%,10:00\n97%,x\n".getBytes(StandardCharsets.UTF_8))
                .load();
        assertThat(result.rows()).containsExactly("194|97|10:00+02:00|2024-01-02 08:00:00|8|a-7|2024-01-01 00:00:00");
        assertThat(result.getRejectedLines()).containsExactly(3, 4);
    }

    @Test
    void rejectsRowWhoseExpressionFails() {
        TestFeed.Result result =
                TestFeed.load("columns: {s: text, n: {type: int, expr: 's::INT'}}", "s,x\n1,x\nabc,x\n,x\n");
        assertThat(result.rows()).containsExactly("1|1", "NULL|NULL");
        assertThat(result.rejects()).containsExactly("3|`columns.n.expr` fails on this row.|abc,x");
    }

    @Test
    void rejectsRowIfWhereReadsInvalidField() {
        TestFeed.Result result = TestFeed.load("""
                columns: {n: int, m: {type: int, required: true}}
                where: n IS NOT NULL AND n > 1
                """, "n,m\n2,2\n1,1\n1,bad\n1,\nbad,1\n3,\n");
        assertThat(result.rows()).containsExactly("2|2");
        assertThat(result.getRejectedLines()).containsExactly(6, 7);
    }
}
