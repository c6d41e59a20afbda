package dev.freshet.formats.conversion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In Berlin, 02:00 to 03:00 on 27 October 2024 is both 00:00 to 01:00 and 01:00 to 02:00 UTC. */
class RepeatedHourResolverTest {
    private static final String ZONE = "timezone: Europe/Berlin\n";
    private static final String QUERY = "SELECT string_agg(strftime(t, '%H:%M'), ' ') FROM feed";

    private static String buildFile(String times) {
        return Stream.of(times.split(" "))
                .map(time -> "2024-10-27 " + time + "\n")
                .collect(Collectors.joining("", "t\n", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01:30 02:00 02:30 02:00 02:30 03:00             | 23:30 00:00 00:30 01:00 01:30 02:00             | false
            03:00 02:30 02:00 02:30 02:00 01:30             | 02:00 01:30 01:00 00:30 00:00 23:30             | false
            01:00 02:00 02:00 03:00                         | 23:00 00:00 01:00 02:00                         | false
            02:00:00 02:20:00 02:40:00 02:00:00 02:20:00    | 00:00 00:20 00:40 01:00 01:20                   | false
            01:59 02:30:05 02:30:01 02:10 03:00             | 23:59 00:30 00:30 01:10 02:00                   | false
            01:00 02:30 02:10 03:00 01:00 02:20 02:05 03:00 | 23:00 00:30 01:10 02:00 23:00 00:20 01:05 02:00 | false
            01:55 02:00 02:05                               | 23:55 00:00 00:05                               | false
            02:50 02:55 03:00                               | 01:50 01:55 02:00                               | false
            02:30Z 02:30+02:00                              | 02:30 00:30                                     | false
            01:30 02:30 03:30                               | 23:30 01:30 02:30                               | true
            02:10 02:20                                     | 01:10 01:20                                     | true
            01:00 02:40 02:10 02:30 02:00 03:00             | 23:00 01:40 01:10 01:30 01:00 02:00             | true
            """)
    void resolvesByRowOrderOrReportsAmbiguity(String times, String expected, boolean isReported) {
        TestFeed.Result result = new TestFeed(ZONE + "columns: {t: timestamp}")
                .addFile(buildFile(times))
                .query(QUERY);
        assertThat(result.rows()).containsExactly(expected);
        assertThat(result.getOutcome(0).drift())
                .hasSize(isReported ? 1 : 0)
                .allMatch(note -> note.startsWith("Ambiguous") && note.contains("Europe/Berlin"));
    }

    @Test
    void resolvesEachFileAndComputedColumn() {
        String table = ZONE + "columns: {s: {type: text, from: t}, t: {type: timestamp, expr: \"s || ':00'\"}}";
        TestFeed.Result result = new TestFeed(table)
                .addFile(buildFile("01:00 02:30 02:10 x"))
                .addFile(buildFile("01:00 02:50 02:55 02:05"))
                .query(QUERY);
        assertThat(result.rows()).containsExactly("23:00 00:30 01:10 23:00 00:50 00:55 01:05");
        assertThat(result.getRejectedLines()).containsExactly(5);
    }

    @Test
    void choosesEarlierInstantIfLaterOneIsAfterLanding() {
        TestFeed.Result result = new TestFeed(ZONE + "columns: {t: timestamp}")
                .addFile(buildFile("02:10 02:15"))
                .updateLastFile(file -> file.withLandedAt(Instant.parse("2024-10-27T00:16:00Z")))
                .query(QUERY);
        assertThat(result.rows()).containsExactly("00:10 00:15");
    }
}
