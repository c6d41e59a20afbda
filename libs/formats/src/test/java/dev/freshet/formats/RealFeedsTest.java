package dev.freshet.formats;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The files and their credits are in {@code src/test/resources/real}. */
class RealFeedsTest {
    private static TestFeed.Result loadAndQuery(String directory, String suffix, String yaml, String sql)
            throws IOException {
        TestFeed feed = new TestFeed(yaml);
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/real", directory))) {
            for (Path file : files.filter(each -> each.toString().endsWith(suffix))
                    .sorted()
                    .toList()) {
                feed.addFile(file.getFileName().toString(), Files.readAllBytes(file))
                        .updateLastFile(input -> input.withLandedAt(Instant.parse("2014-01-03T00:00:00Z")));
            }
        }
        TestFeed.Result result = feed.query(sql);
        assertThat(result.rejects()).isEmpty();
        return result;
    }

    @Test
    void readsReportsWithVaryingHeadersAndTimeFormats() throws IOException {
        TestFeed.Result result = loadAndQuery(
                "jhu",
                ".csv",
                """
                files: "{month}-{day}-{year}.csv"
                columns:
                  updated: {type: timestamp, from: [Last Update, Last_Update], format: [iso, "%m/%d/%Y %H:%M", "%m/%d/%y %H:%M"]}
                  confirmed: bigint
                  active: bigint
                time: file_time
                partition: 1d
                """,
                "SELECT count(*), sum(confirmed), count(active), min(updated), max(updated) FROM feed");
        assertThat(result.rows()).containsExactly("145|116799|58|2020-01-22 17:00:00|2020-06-01 02:32:46");
        assertThat(result.getOutcome(0).drift()).contains("Missing: 'active'.");
    }

    @Test
    void convertsLogOffsetsToUtc() throws IOException {
        TestFeed.Result result =
                loadAndQuery("mongodb", ".log", """
                format: lines
                pattern: '^(?<logged_at>\\S+) (?<severity>[IWEFD]) (?<component>\\S+) +\\[[^\\]]+\\] ?(?<message>.*)$'
                columns: {logged_at: timestamp, severity: text, component: text, message: text}
                """, "SELECT count(*), min(logged_at), max(logged_at) FROM feed");
        assertThat(result.rows()).containsExactly("23|2020-01-08 03:08:57.366|2020-02-07 01:08:26.594");
    }

    @Test
    void resolvesMissingYearAcrossNewYear() throws IOException {
        TestFeed.Result result =
                loadAndQuery("mongodb", "rollover.txt", """
                format: lines
                pattern: '^\\w+ (?<stamp>\\w+ +\\d+ \\S+) '
                columns:
                  t: {type: timestamp, from: stamp, format: "%b %d %H:%M:%S.%f"}
                """, "SELECT count(*), min(t), max(t) FROM feed");
        assertThat(result.rows()).containsExactly("10|2013-12-30 00:13:01.661|2014-01-02 23:27:11.72");
    }

    @Test
    void readsNullTokensAndExponentsExactly() throws IOException {
        TestFeed.Result result =
                loadAndQuery("nycflights13", ".csv", """
                columns: {pressure: "decimal(6,1)", time_hour: timestamp}
                csv: {nulls: [NA]}
                """, "SELECT count(*), count(pressure), sum(pressure) FROM feed");
        assertThat(result.rows()).containsExactly("29|27|27454.8");
    }
}
