package dev.freshet.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.TimeLimits;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedLoaderTest {
    private static final String TABLE = "columns: {t: timestamp, n: bigint}\ntime: t\n";
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private static String buildCsv(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(minute -> START.plusSeconds(60L * minute) + "," + minute + "\n")
                .collect(Collectors.joining("", "t,n\n", ""));
    }

    private static Instant atMinute(int minute) {
        return START.plusSeconds(60L * minute);
    }

    @Test
    void reportsRowsCountsAndCapturesPerFile() throws IOException {
        TestLoader.Result result = new TestLoader("files: '{site}/*'\n" + TABLE)
                .addFile("k=1/a[1]*.csv", buildCsv(0, 10).getBytes(StandardCharsets.UTF_8))
                .addFile("it's \"b\"/b.gz", TestLoader.compressGzip(buildCsv(180, 200)))
                .setLastFileOptions(Optional.of(atMinute(185)), 0)
                .addFile("c/c.gz", TestLoader.compressGzip(buildCsv(5, 6)))
                .addFile("d/header.csv", "t,n\n".getBytes(StandardCharsets.UTF_8))
                .query("SELECT _freshet_file, site, count(*) FROM feed GROUP BY ALL ORDER BY 1");
        assertThat(result.rows()).containsExactly("0|k=1|10", "1|it's \"b\"|20", "2|c|1");
        assertThat(result.getOutcome(1))
                .isEqualTo(new FileOutcome.Read(
                        20, 0, 5, Optional.of(TimeRange.closed(atMinute(180), atMinute(199))), List.of()));
        assertThat(result.getOutcome(3)).isEqualTo(new FileOutcome.Read(0, 0, 0, Optional.empty(), List.of()));
        assertThat(result.loaded().partitions())
                .isEqualTo(
                        TimeRanges.of(new TimeRange(START, atMinute(60)), new TimeRange(atMinute(180), atMinute(240))));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "55, 5", "70, 20", "500, 20"})
    void countsLateRowsOfSingleFile(int edge, long late) {
        TestLoader.Result result = new TestLoader(TABLE)
                .addFile(buildCsv(50, 70))
                .setLastFileOptions(Optional.of(atMinute(edge)), 0)
                .load();
        assertThat(result.getOutcome(0).late()).isEqualTo(late);
        assertThat(result.loaded().partitions()).isEqualTo(TimeRanges.between(START, atMinute(120)));
    }

    @Test
    void rejectsRowsOutsideTimeLimitsWithoutFailingFile() {
        TestLoader.Result result = new TestLoader(TABLE + "lateness: 1h\nlate: reject\n")
                .withTimeLimits(new TimeLimits(
                        Optional.of(new TimeLimits.Limit(atMinute(1), "expired")),
                        Optional.of(new TimeLimits.Limit(atMinute(2), "ahead"))))
                .addFile(buildCsv(0, 4))
                .setLastFileOptions(Optional.of(atMinute(2)), 0)
                .addFile(buildCsv(10, 30))
                .load();
        assertThat(result.rows()).containsExactly("2025-01-01 00:02:00|2");
        assertThat(result.rejects().subList(0, 3))
                .map(reject -> reject.substring(0, 7))
                .containsExactly("2|expir", "3|The r", "5|ahead");
        assertThat(result.getOutcome(1).rejected()).isEqualTo(20);
    }

    @Test
    void storesRowsInIndexOrder() {
        assertThat(new TestLoader("columns: {n: int}\nindex: [n]")
                        .addFile("n\n3\n1\n")
                        .addFile("n\n2\nx\n")
                        .load()
                        .rows())
                .containsExactly("1", "2", "3");
    }

    @Test
    void loadsRowThatViolatesCorrelation() {
        TestLoader.Result result = TestLoader.load(
                "columns: {t: timestamp, ended: timestamp}\ntime: t\ncorrelate: {ended: {before: 0s, after: 1d}}",
                "t,ended\n2024-01-02,2024-01-03\n2024-01-02,\n2024-01-02,2024-01-04\n2024-01-02,2024-01-01\n");
        assertThat(result.getRejectedLines()).isEmpty();
        assertThat(result.rows()).hasSize(4);
    }

    @Test
    void storesUnsignedCounterExactly() {
        assertThat(TestLoader.load("columns: {n: ubigint}", "n\n18446744073709551615\n")
                        .rows())
                .containsExactly("18446744073709551615");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            columns: {a: int}, records: $.a                      | needs `format: json`
            columns: {a: int}, csv: {quote: ab}                  | one ASCII punctuation character
            columns: {a: int}, csv: {escape: ','}                | other than the delimiter
            columns: {a: {type: int, metadata: size}}            | landed_at
            columns: {a: {type: int, metadata: line, from: b}}   | cannot be combined
            columns: {a: int}, csv: {footer: '('}                | RE2
            """)
    void rejectsInvalidReaderKeys(String keys, String message) {
        assertThat(TestLoader.compile("{files: x, " + keys + "}").problems())
                .singleElement()
                .asString()
                .contains(message);
    }
}
