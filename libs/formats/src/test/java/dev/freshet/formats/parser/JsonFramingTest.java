package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFramingTest {
    private static final String TABLE = "format: json\ncolumns: {n: int}\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"n\":1}{\"n\":2}",
                "[{\"n\":1},{\"n\":2}]",
                "[\n  {\n    \"n\": 1\n  },\n  {\"n\": 2}\n]\n",
                "{\n  \"n\": 1\n}\n{\r\n  \"n\": 2\r\n}",
                "[{\"n\":1}]\n[]\n[{\"n\":2}]",
                "\u001e{\"n\":1}\n\u001e{\"n\":2}\n"
            })
    void readsEveryFraming(String text) {
        TestFeed.Result result = TestFeed.load(TABLE, text);
        assertThat(result.rows()).containsExactly("1", "2");
        assertThat(result.rejects()).isEmpty();
    }

    @Test
    void readsArrayUnderPath() {
        TestFeed.Result result = TestFeed.load(TABLE + "records: $.a[1].Records", """
                {"x": [{"n": 9}], "a": [0, {"Records": [{"n": 1},
                  5,
                  {"n": "x"}], "y": {}}]}
                {"a": [0, {"Records": null}]}
                {"b": 1}
                {"a": [0, {"Records": [{"n": 2}]}]}
                """);
        assertThat(result.rows()).containsExactly("1", "2");
        assertThat(result.getRejectedLines()).containsExactly(2, 3, 5);
        assertThat(result.rejects().get(1)).endsWith("|{\"n\": \"x\"}");
        assertThat(result.rejects().get(2)).contains("`records`");
    }

    @Test
    void rejectsMalformedPrettyPrintedObjectWithItsNestedObjects() {
        TestFeed.Result result =
                TestFeed.load(TABLE, "{\n  \"n\": oops,\n  \"list\": [\n    {\"n\": 9}\n  ]\n}\n{\n  \"n\": 2\n}\n");
        assertThat(result.rows()).containsExactly("2");
        assertThat(result.rejects()).singleElement().asString().startsWith("1|").endsWith("]\n}");
    }

    @Test
    void continuesAfterMalformedConcatenatedObject() {
        TestFeed.Result result = TestFeed.load(TABLE, "{\"n\":1}{\"n\":oops}{\"n\":3}{\"n\":0.5}{\"n\":5}");
        assertThat(result.rows()).containsExactly("1", "3", "5");
        assertThat(result.rejects())
                .map(reject -> reject.substring(reject.lastIndexOf('|') + 1))
                .containsExactlyInAnyOrder("{\"n\":oops}", "{\"n\":0.5}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{\"n\":1},{\"n\":",
                "[{\"n\":1},\n{\"n\":2}\n",
                "{\"n\":1}\n{\n  \"n\": 2\n",
                "{\"n\":1}{\"n\":tr"
            })
    void failsTruncatedFile(String text) {
        assertThat(TestFeed.load(TABLE, text).getError(0)).contains("truncated");
    }

    @Test
    void failsFileWithSyntaxErrorInsideArray() {
        assertThat(TestFeed.load(TABLE, "[{\"n\":1},\n{\"n\":oops},\n{\"n\":3}]\n")
                        .getError(0))
                .contains("line 2", "array");
    }

    @Test
    void keepsDigitsOfNumbers() {
        TestFeed.Result result = TestFeed.load("format: json\ncolumns: {s: text, j: json, e: text}", """
                {"s": 1.10, "j": {"a b": [0.10, 12345678901234567890123, "\\" é"]}, "e": ""}
                {"s": 123456789012345678901234567890, "j": 1e3, "e": [1.0, 2]}
                """);
        assertThat(result.rows())
                .containsExactly(
                        "1.10|{\"a b\":[0.10,12345678901234567890123,\"\\\" é\"]}|",
                        "123456789012345678901234567890|1e3|[1.0,2]");
    }

    @Test
    void readsArrayLargerThanRecordLimit() {
        String element = "{\"n\": 1, \"pad\": \"" + "x".repeat(100_000) + "\"}";
        String text = "{\"Records\": [" + String.join(",", Collections.nCopies(200, element)) + "]}";
        assertThat(TestFeed.load(TABLE + "records: $.Records", text).rows()).hasSize(200);
    }
}
