package dev.freshet.model.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.error.FreshetException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilePatternTest {
    @ParameterizedTest
    @CsvSource({
        "a/*.csv, a/x.csv, true",
        "a/*.csv, a/b/x.csv, false",
        "a/*.csv, a/xacsv, false",
        "./a/?.csv, a/x.csv, true",
        "a/?.csv, a/xy.csv, false",
        "a/**/*.csv, a/x.csv, true",
        "a/**/*.csv, a/b/c/x.csv, true",
        "a/**, a/b/c, true",
        "a[1]/(x).csv, a[1]/(x).csv, true",
        "{host}/{host}.log, a/a.log, true",
        "{host}/{host}.log, a/b.log, false",
        "{year}/{month}.csv, 2025/3.csv, true",
        "{year}{month}.csv, 20253.csv, false",
        "{year}.csv, last.csv, false"
    })
    void matchesGlobSyntax(String pattern, String path, boolean expected) {
        assertThat(FilePattern.parse(pattern).matches(path)).isEqualTo(expected);
    }

    @Test
    void capturesTextAndTime() {
        FilePattern pattern = FilePattern.parse("snmp/{year}/{month}/{day}/{poller}_*{hour}.csv");

        assertThat(pattern.getPrefix()).isEqualTo("snmp/");
        assertThat(pattern.extractCaptures("snmp/2025/03/9/east_run_17.csv"))
                .isEqualTo(new FilePattern.PathCaptures(
                        Map.of("poller", "east"), Optional.of(Instant.parse("2025-03-09T17:00:00Z"))));
        assertThatThrownBy(() -> pattern.extractCaptures("snmp/2025/02/30/east_17.csv"))
                .hasMessageContaining("invalid time");
    }

    @Test
    void prunesDirectoriesThatCannotMatch() {
        FilePattern pattern = FilePattern.parse("snmp/{year}/*.csv");

        assertThat(Stream.of("", "snmp", "snmp/2025", "snmp/old", "snmp/2025/deep", "other")
                        .filter(pattern::mayMatchUnder))
                .containsExactly("", "snmp", "snmp/2025");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/a/*", "../a", "a/../../b", ".//a", "s3://b/a", "a\\b", "a/", "", "{a", "{a,b}", "{day}.csv"})
    void rejectsMalformedOrEscapingPatterns(String pattern) {
        assertThatThrownBy(() -> FilePattern.parse(pattern)).isInstanceOf(FreshetException.class);
    }
}
