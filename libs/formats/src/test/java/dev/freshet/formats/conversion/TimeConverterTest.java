package dev.freshet.formats.conversion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeConverterTest {
    private static final String SYSLOG = "columns: {t: {type: timestamp, format: '%b %d %H:%M:%S'}}\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            epoch_s  | 1741600800.123456     | 2025-03-10 10:00:00.123456
            epoch_us | 1741600800123457      | 2025-03-10 10:00:00.123457
            epoch_us | +1741600800123457     | 2025-03-10 10:00:00.123457
            epoch_ns | 1741600800123456999   | 2025-03-10 10:00:00.123456
            epoch_ns | +1741600800123456999  | 2025-03-10 10:00:00.123456
            epoch_us | -1                    | 1969-12-31 23:59:59.999999
            epoch_us | 1741600800123456999   |
            epoch_ns | 0x10                  |
            epoch_s, epoch_ms, epoch_us, epoch_ns | 1741600800123456999 | 2025-03-10 10:00:00.123456
            """)
    void readsEpochUnitsExactly(String formats, String value, @Nullable String expected) {
        assertThat(TestFeed.load(
                                "timezone: Asia/Tokyo\ncolumns: {t: {type: timestamp, format: [" + formats + "]}}",
                                "t\n" + value + "\n")
                        .rows())
                .containsExactlyElementsOf(Stream.ofNullable(expected).toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {year}{month}{day} | 20250105 | Dec 31 23:59:58 | 2024-12-31 23:59:58
            {year}{month}{day} | 20250105 | Jan  5 10:00:00 | 2025-01-05 10:00:00
            {year}{month}{day} | 20241231 | Jan  1 00:00:01 | 2025-01-01 00:00:01
            {year}{month}{day} | 20260301 | Feb 29 00:00:00 | 2024-02-29 00:00:00
            {year}-{month}     | 2025-03  | Mar 31 10:00:00 | 2025-03-31 10:00:00
            {year}             | 2025     | Jan  1 10:00:00 | 2025-01-01 10:00:00
            {year}             | 2025     | Dec 31 10:00:00 | 2025-12-31 10:00:00
            """)
    void takesMissingYearFromPath(String pattern, String path, String value, String expected) {
        assertThat(new TestFeed(SYSLOG + "files: '" + pattern + "'")
                        .addFile(path, "t\n" + value + "\n")
                        .query("SELECT t FROM feed")
                        .rows())
                .containsExactly(expected);
    }

    @Test
    void takesMissingYearFromEachFilesLandingTime() {
        TestFeed feed = new TestFeed(SYSLOG);
        for (String time : List.of("2020-01-03T00:00:00Z", "2020-12-31T00:00:00Z")) {
            feed.addFile("t\nDec 30 00:00:00\n").updateLastFile(file -> file.withLandedAt(Instant.parse(time)));
        }
        assertThat(feed.load().rows()).containsExactly("2019-12-30 00:00:00", "2020-12-30 00:00:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Europe/London       | 2024-07-01 12:00 BST  | 2024-07-01 11:00:00
            Europe/London       | 2024-07-01 12:00 GMT  | 2024-07-01 12:00:00
            Europe/Berlin       | 2024-10-27 02:30 CEST | 2024-10-27 00:30:00
            Europe/Berlin       | 2024-10-27 02:30 CET  | 2024-10-27 01:30:00
            Europe/Dublin       | 2024-07-01 12:00 IST  | 2024-07-01 11:00:00
            Asia/Kolkata        | 2024-07-01 12:00 IST  | 2024-07-01 06:30:00
            America/Los_Angeles | 2024-07-01 12:00 PDT  | 2024-07-01 19:00:00
            Europe/Moscow       | 2012-07-01 12:00 MSK  | 2012-07-01 08:00:00
            Europe/Istanbul     | 2024-07-01 12:00 +03  | 2024-07-01 09:00:00
            UTC                 | 2024-07-01 12:00 UTC  | 2024-07-01 12:00:00
            UTC                 | 2024-07-01 12:00 BST  |
            Europe/London       | 2024-07-01 12:00 EST  |
            Asia/Shanghai       | 2024-07-01 12:00 CDT  |
            """)
    void readsOnlyAbbreviationsOfTableZone(String zone, String value, @Nullable String expected) {
        assertThat(TestFeed.load(
                                "timezone: " + zone + "\ncolumns: {t: {type: timestamp, format: '%Y-%m-%d %H:%M %Z'}}",
                                "t\n" + value + "\n")
                        .rows())
                .containsExactlyElementsOf(Stream.ofNullable(expected).toList());
    }
}
