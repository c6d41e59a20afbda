package dev.freshet.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.cli.Main;
import dev.freshet.engine.Sql;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
    @TempDir
    Path home;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private void writeSample(String path, String text) throws IOException {
        FileUtils.writeStringToFile(home.resolve(path).toFile(), text, StandardCharsets.UTF_8);
    }

    private int runInit(String samples, String... options) {
        Stream<String> arguments = Stream.of(
                "init", home.resolve("w").toString(), home.resolve(samples).toString());
        return Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.concat(arguments, Stream.of(options)).toArray(String[]::new));
    }

    private String readDefinition(String table) throws IOException {
        return Files.readString(home.resolve("w/tables/" + table + ".yaml"));
    }

    @Test
    void mergesFilesWithDriftingHeaders() throws IOException {
        writeSample(
                "w/feeds/sales_2025-01-01.csv",
                "Sales report\n\nSold At;Zip;Price;Units;Paid\n22.01.2025 10:00;01001;1,5;NA;true\n");
        writeSample(
                "w/feeds/sales_2025-01-02.csv", "sold_at;zip;price;units;paid\n2025-01-23T10:00Z;10115;2;3;FALSE\n");
        assertThat(runInit("w/feeds")).isZero();
        assertThat(readDefinition("sales")).isEqualTo("""
                files: "feeds/sales_{year}-{month}-{day}.csv"
                csv: {decimal: ",", nulls: ["NA"]}
                columns:
                  sold_at: {type: timestamp, from: ["Sold At", sold_at], format: [iso, "%d.%m.%Y %H:%M"]}
                  zip: text
                  price: double
                  units: bigint
                  paid: boolean
                time: sold_at  # or file_time, the time in the path
                """);
        assertThat(err.toString()).contains("2 rows from 2 files, 0 rejected");
    }

    @Test
    void requiresOptionForAmbiguousDateOrder() throws IOException {
        writeSample("visits.csv", "day,n\n01/02/2024,1\n03/02/2024,2\n");
        assertThat(runInit("visits.csv", "--dry-run")).isZero();
        assertThat(out.toString()).contains("day: text", "--first");
        assertThat(home.resolve("w")).doesNotExist();
        assertThat(runInit("visits.csv", "--first", "day")).isZero();
        assertThat(readDefinition("visits"))
                .contains("day: {type: date, format: \"%d/%m/%Y\"}", "time: day", "partition: 1d");
        assertThat(home.resolve("w/feeds/visits/visits.csv")).exists();
    }

    @Test
    void proposesOneTablePerFormat() throws IOException, SQLException {
        writeSample("in/events.jsonl", "{\"ts\": 1700000000000, \"Task Info\": {\"Host\": \"a\"}, \"tags\": [1]}\n");
        writeSample("in/access.log", "10.0.0.1 - - [10/Oct/2020:13:55:36 -0700] \"GET / HTTP/1.0\" 200 2326\n");
        writeSample("in/bare.csv", "2024-01-01 10:00:00,a,1\n2024-01-01 10:00:01,b,2\n");
        try (Connection engine = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = engine.createStatement()) {
            statement.execute("COPY (SELECT now() AS seen, 1.25 AS price) TO "
                    + Sql.quoteString(home.resolve("in/prices.parquet").toString()));
        }
        assertThat(runInit("in")).isZero();
        assertThat(readDefinition("events"))
                .contains(
                        "format: json",
                        "format: epoch_ms",
                        "from: \"$.\\\"Task Info\\\".Host\"",
                        "tags: json",
                        "time: ts");
        assertThat(readDefinition("access"))
                .contains("format: lines", "%d/%b/%Y:%H:%M:%S %z", "status: bigint", "time: logged_at");
        assertThat(readDefinition("bare")).contains("header: false", "column3: bigint", "time: column1");
        assertThat(readDefinition("prices")).contains("format: parquet", "price: decimal(3,2)", "time: seen");
    }

    @Test
    void keepsTimeColumnDespiteTotalRow() throws IOException {
        writeSample("sums.csv", "day,n\n" + "2024-01-01,1\n".repeat(30) + ",30\n");
        assertThat(runInit("sums.csv")).isZero();
        assertThat(readDefinition("sums")).contains("time: day");
        assertThat(err.toString()).contains("30 rows", "1 rejected", "sums.csv:32");
    }

    @Test
    void notesReservedWordsAndFormattedNumbers() throws IOException {
        writeSample("sales.csv", "Order #,Total,Share\nA1,\"$1,732.31\",5%\nA2,$7.00,12.5%\n");
        assertThat(runInit("sales.csv")).isZero();
        assertThat(readDefinition("sales"))
                .contains("queries write it \"order\"", "the symbols in '$1,732.31'", "the symbols in '12.5%'");
    }

    @Test
    void readsWindows1252() throws IOException {
        Files.writeString(home.resolve("fees.csv"), "shop,fee\nCafé,7.50 €\n", Charset.forName("windows-1252"));
        assertThat(runInit("fees.csv")).isOne();
        assertThat(err.toString()).contains("--encoding").doesNotContain("csv.encoding");
        assertThat(runInit("fees.csv", "--encoding", "windows-1252")).isZero();
        assertThat(readDefinition("fees")).contains("encoding: windows-1252", "'7.50 €'");
    }

    @Test
    void neverOverwritesDefinition() throws IOException {
        writeSample("w/tables/visits.yaml", "# mine\n");
        writeSample("visits.csv", "n\n1\n");
        assertThat(runInit("visits.csv")).isOne();
        assertThat(readDefinition("visits")).isEqualTo("# mine\n");
    }

    @Test
    void reportsUnreadableSample() throws IOException {
        writeSample("empty.csv", "");
        assertThat(runInit("empty.csv")).isOne();
        assertThat(runInit("missing.csv")).isOne();
        assertThat(err.toString()).contains("empty.csv: The file is empty.", "There is no file");
    }
}
