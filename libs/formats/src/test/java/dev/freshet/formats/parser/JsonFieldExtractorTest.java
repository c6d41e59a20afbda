package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFieldExtractorTest {
    private static final String EVENTS = """
            format: json
            columns:
              t: {type: timestamp, from: [t, ts], format: [iso, epoch_ms]}
              host: {type: text, from: '$."Task Info".Hosts[0]'}
              n: bigint
              extra: json
            time: t
            """;
    private static final String EVENT = "{\"t\": \"2025-01-01T00:00:00Z\", \"n\": 1}\n";

    @ParameterizedTest
    @ValueSource(strings = {"", "[1]\n"})
    void resolvesJsonPathsAndAliases(String badLine) {
        TestFeed.Result result = TestFeed.load(EVENTS, """
                {"t": "2025-01-01T02:00:00+02:00", "Task Info": {"Hosts": ["a", "b"]}, "n": 9007199254740993, "extra": "x"}

                  {"ts": 1735689600000, "n": "2", "extra": {"k": [1]}, "other": 1}
                {"ts": 1735689600000, "n": null, "extra": null, "Task Info": 5}
                """ + badLine);
        assertThat(result.rows())
                .containsExactly(
                        "2025-01-01 00:00:00|a|9007199254740993|\"x\"",
                        "2025-01-01 00:00:00|NULL|2|{\"k\":[1]}",
                        "2025-01-01 00:00:00|NULL|NULL|NULL");
        assertThat(result.getOutcome(0).drift()).containsExactly("Not declared: 'other'.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"t\": ", "null", "[1]", "{}", "{\"t\": 0, \"n\": 3.7}", "{\"t\": 0, \"n\": true}"})
    void rejectsInvalidJsonLine(String line) {
        TestFeed.Result result = TestFeed.load(EVENTS, EVENT + "\r\n" + line + "\n" + EVENT);
        assertThat(result.rows()).hasSize(2);
        assertThat(result.rejects()).singleElement().asString().startsWith("3|").endsWith("|" + line);
    }

    @Test
    void matchesKeysIgnoringCase() {
        String file = "\uFEFF" + EVENT.repeat(100) + EVENT.replace("\"n\"", "\" N\"");
        assertThat(new TestFeed(EVENTS)
                        .addFile(file)
                        .addFile(EVENT.toUpperCase(Locale.ROOT))
                        .query("SELECT sum(n) FROM feed")
                        .rows())
                .containsExactly("102");
    }

    @Test
    void preservesDigitsBeyondDoublePrecision() {
        String table = "format: json\ncolumns: {d: 'decimal(30,10)', s: text}";
        assertThat(TestFeed.load(table, "{\"s\":\": 1.5\", \"d\": 12345678901234567.0123456789}\n")
                        .rows())
                .containsExactly("12345678901234567.0123456789|: 1.5");
    }
}
