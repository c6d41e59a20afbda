package dev.freshet.formats;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetSourceTest {

    @Test
    void convertsParquetValuesStrictly() throws IOException {
        byte[] complete = TestFeed.buildParquet(
                "SELECT TIMESTAMPTZ '2025-01-01 02:00:00+02' AS T, 1::TINYINT AS n, {'host': 'a'} AS info");
        TestFeed.Result result = new TestFeed("""
                format: parquet
                columns: {t: timestamp, n: bigint, host: {type: text, from: $.info.host}}
                time: t
                timezone: '+01:00'
                """)
                .addFile(complete)
                .addFile(TestFeed.buildParquet(
                        "SELECT unnest([2.0, 3.7]::DOUBLE[]) AS n, TIMESTAMP_NS '2025-01-01 01:00:00' AS t"))
                .addFile(TestFeed.buildParquet("SELECT unnest(['2025-01-01T00:00Z', 'infinity']) AS t, 3.00 AS n"))
                .addFile(Arrays.copyOf(complete, complete.length - 9))
                .addFile(TestFeed.buildParquet("SELECT 1 AS n"))
                .load();
        assertThat(result.rows())
                .containsExactly("2025-01-01 00:00:00|1|a", "2025-01-01 00:00:00|2|NULL", "2025-01-01 00:00:00|3|NULL");
        assertThat(result.getRejectedLines()).containsExactly(2, 2);
        assertThat(result.rejects().get(0)).contains("\"n\":3.7");
        assertThat(result.getError(3)).contains("truncated");
        assertThat(result.getError(4)).contains("time column");
    }

    @Test
    void readsColumnsNamedLikeVirtualColumns() throws IOException {
        byte[] file = TestFeed.buildParquet(
                "SELECT unnest([1, 1.5]) AS n, 7 AS file_index, 8 AS file_row_number, 9 AS filename");
        TestFeed.Result result = new TestFeed("format: parquet\ncolumns: {n: int, file_index: int}")
                .addFile(file)
                .addFile(file)
                .load();
        assertThat(result.rows()).containsExactly("1|7", "1|7");
        assertThat(result.getRejectedLines()).containsExactly(2, 2);
    }

    @Test
    void failsOnlyTheFileWithCorruptPage() throws IOException {
        byte[] complete = TestFeed.buildParquet("SELECT range AS n FROM range(5000)");
        byte[] damaged = complete.clone();
        Arrays.fill(damaged, 4, 200, (byte) 0xff);
        TestFeed.Result result = new TestFeed("format: parquet\ncolumns: {n: int}")
                .addFile(complete)
                .addFile(damaged)
                .query("SELECT count(*) FROM feed");
        assertThat(result.rows()).containsExactly("5000");
        assertThat(result.getError(1)).startsWith("The file cannot be read").doesNotContain("target");
    }

    /** PyArrow wrote both files. Each has 12:00 UTC in {@code t} and in a list inside a struct. */
    @ParameterizedTest
    @ValueSource(strings = {"int96", "nanos"})
    void keepsInstantsUnderAnyTimezone(String name) throws IOException {
        TestFeed feed = new TestFeed(
                "format: parquet\ntimezone: Asia/Tokyo\ncolumns: {t: timestamp, nested: {type: timestamp, from: '$.s.l[0]'}}");
        assertThat(feed.addFile(Files.readAllBytes(Path.of("src/test/resources/parquet", name + ".parquet")))
                        .load()
                        .rows())
                .containsExactly("2024-07-01 12:00:00|2024-07-01 12:00:00");
    }
}
