package dev.freshet.formats;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileBatchReaderTest {
    private static final String TABLE = "columns: {t: timestamp, n: bigint}\ntime: t\n";
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private static String buildCsv(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(minute -> atMinute(minute) + "," + minute + "\n")
                .collect(Collectors.joining("", "t,n\n", ""));
    }

    private static Instant atMinute(int minute) {
        return START.plusSeconds(60L * minute);
    }

    @Test
    void failsOnlyTheCorruptFile() throws IOException {
        byte[] complete = TestFeed.compressGzip(buildCsv(0, 20_000));
        byte[] wrongChecksum = complete.clone();
        wrongChecksum[complete.length - 6] ^= 1;
        TestFeed.Result result = new TestFeed(TABLE)
                .addFile(complete)
                .addFile(Arrays.copyOf(complete, complete.length / 2))
                .addFile(wrongChecksum)
                .addFile(buildCsv(0, 5000) + "2025-01-01T0")
                .addFile(buildCsv(0, 5000) + "x,1\n")
                .addFile(TestFeed.buildParquet("SELECT 1"))
                .addFile("cut.gz", new byte[0])
                .query("SELECT _freshet_file, count(*) FROM feed GROUP BY ALL ORDER BY 1");

        assertThat(result.rows()).containsExactly("0|20000", "4|5000");
        assertThat(List.of(1, 2, 3, 6))
                .allSatisfy(id -> assertThat(result.getError(id)).contains("truncated"));
        assertThat(result.getError(5)).contains("`format: parquet`");
        assertThat(result.getRejectedLines()).containsExactly(5002);
    }

    @Test
    void writesValidFilesOnce() throws IOException {
        assertThat(List.of(
                        new TestFeed(TABLE)
                                .addFile(buildCsv(0, 9))
                                .addFile(TestFeed.compressGzip(buildCsv(0, 9)))
                                .addFile("Title\r\nN;x;T\r\n;\"a\";2025/1/1\r\n\r\n"),
                        new TestFeed(TABLE + "csv: {nulls: [NA]}\nwhere: n > 1")
                                .addFile(buildCsv(0, 9).replace(",3", ",NA").replace("\n", "\r\n")),
                        new TestFeed(TABLE + "format: json")
                                .addFile("{\"T\": \"2025-01-01\", \"n\": 1}\r\n\n {\"T\": \"2025-01-01\"}"),
                        new TestFeed(TABLE + "format: lines\npattern: (?<t>.*) (?<n>.*)")
                                .addFile("2025-01-01 1\r\n\r\n"),
                        new TestFeed(TABLE + "format: parquet")
                                .addFile(TestFeed.buildParquet("SELECT DATE '2025-01-01' AS t, 1 AS n"))))
                .allSatisfy(feed -> assertThat(feed.load().writeCount()).isOne());
    }

    @Test
    void writesLargeFileWithInvalidRowsOnce() {
        TestFeed.Result result = new TestFeed(TABLE)
                .addFile(buildCsv(0, 40_000) + "x,1\nshort\n,2\n")
                .query("SELECT count(*) FROM feed");
        assertThat(result.writeCount()).isOne();
        assertThat(result.rows()).containsExactly("40000");
        assertThat(result.rejects())
                .map(reject -> reject.replaceFirst("\\|.*\\|", " "))
                .containsExactly("40002 x,1", "40003 short", "40004 ,2");
    }

    @Test
    void discardsWrittenRowsOfLargeFileThatIsMostlyInvalid() {
        TestFeed.Result result = new TestFeed(TABLE)
                .addFile(buildCsv(0, 100) + "x,1\n".repeat(30_000))
                .addFile(buildCsv(0, 1))
                .load();
        assertThat(result.getError(0)).contains("30000 of 30100");
        assertThat(result.rows()).hasSize(1);
        assertThat(result.rejects()).isEmpty();
    }

    @Test
    void failsEmptyFileOnlyIfHeaderIsExpected() {
        assertThat(TestFeed.load(TABLE, "").getError(0)).contains("empty");
        assertThat(TestFeed.load(TABLE + "format: json", "").getOutcome(0).rejected())
                .isZero();
        assertThat(TestFeed.load(TABLE + "csv: {header: false}", "")
                        .getOutcome(0)
                        .rejected())
                .isZero();
    }

    @Test
    void failsFileWithMostlyInvalidRows() {
        String invalid = "01/02/2025,1\n";
        TestFeed.Result result = new TestFeed(TABLE)
                .addFile(buildCsv(0, 1) + invalid.repeat(9))
                .addFile(buildCsv(0, 10) + invalid.repeat(10))
                .addFile(buildCsv(0, 9) + invalid.repeat(10))
                .addFile(buildCsv(0, 0) + invalid)
                .load();

        assertThat(result.rows()).hasSize(11);
        assertThat(result.rejects()).hasSize(19);
        assertThat(result.getError(2)).contains("10 of 19 rows", "line 11", "'01/02/2025'", "`columns.t.format`");
        assertThat(result.getError(3)).contains("1 of 1 rows");
    }

    @Test
    void rejectsRowsOutsideTimeLimitsWithoutFailingFile() {
        TestFeed.Result result = new TestFeed(TABLE)
                .withTimeLimits(new TimeLimits(
                        Optional.of(new TimeLimits.Limit(atMinute(1), "expired")),
                        Optional.of(new TimeLimits.Limit(atMinute(1), "ahead"))))
                .addFile(buildCsv(0, 3))
                .addFile(buildCsv(10, 30))
                .load();

        assertThat(result.rows()).containsExactly("2025-01-01 00:01:00|1");
        assertThat(result.rejects()).startsWith("2|expired|2025-01-01T00:00:00Z,0", "4|ahead|2025-01-01T00:02:00Z,2");
        assertThat(result.getOutcome(1).rejected()).isEqualTo(20);
    }

    @Test
    void failsFileWithTooManyColumns() {
        assertThat(TestFeed.load(TABLE, "t,n" + ",c".repeat(5000) + "\n").getError(0))
                .contains("5002 columns");
    }

    @Test
    void rejectsRowOnWhichWhereFails() {
        TestFeed.Result result = new TestFeed("columns: {s: text}\nwhere: s::INT > 0")
                .addFile("s\n1\nx\n0\n3\n")
                .load();
        assertThat(result.rows()).containsExactly("1", "3");
        assertThat(result.rejects()).containsExactly("3|`where` fails on this row.|x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json", "parquet"})
    void fillsMetadataColumns(String format) throws IOException {
        TestFeed feed = new TestFeed("format: " + format + """

                timezone: Asia/Tokyo
                columns:
                  n: int
                  source: {type: text, metadata: path}
                  line: {type: int, metadata: line}
                  landed: {type: timestamp, metadata: landed_at}
                """);
        byte[] content = format.equals("parquet")
                ? TestFeed.buildParquet("SELECT unnest([NULL, 7]) AS n")
                : (format.equals("csv") ? "n\n7\n" : "\n{\"n\": 7}").getBytes(StandardCharsets.UTF_8);
        feed.addFile("a/x", content)
                .updateLastFile(file -> file.withLandedAt(START))
                .addFile("b", content)
                .updateLastFile(file -> file.withLandedAt(atMinute(1)));
        TestFeed.Result result = feed.query("SELECT source, line, landed FROM feed WHERE n = 7");
        assertThat(result.rows()).containsExactly("a/x|2|2025-01-01 00:00:00", "b|2|2025-01-01 00:01:00");
        assertThat(result.getOutcome(0).drift()).isEmpty();
    }
}
