package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LineReaderTest {
    static Stream<Arguments> getFormats() {
        return Stream.of(
                Arguments.of("format: lines\npattern: '(?<s>.*)'", "%s\n"),
                Arguments.of("csv: {header: false}", "%s\n"),
                Arguments.of("format: json", "{\"s\": \"%s\"}\n"));
    }

    @ParameterizedTest
    @MethodSource("getFormats")
    void rejectsOnlyTheInvalidOrTooLongLine(String keys, String template) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(new byte[3 << 20]);
        file.write(template.formatted("café").getBytes(StandardCharsets.UTF_8));
        file.write(template.formatted("bad \u00ff").getBytes(StandardCharsets.ISO_8859_1));
        file.write(template.formatted("x".repeat(17 << 20)).getBytes(StandardCharsets.UTF_8));
        file.write(new byte[10]);
        file.write(template.formatted("last").getBytes(StandardCharsets.UTF_8));

        TestFeed.Result result = new TestFeed(keys + "\ncolumns: {s: text}")
                .addFile(file.toByteArray())
                .load();

        assertThat(result.rows()).containsExactly("café", "last");
        assertThat(result.getRejectedLines()).containsExactly(2, 3);
        assertThat(result.rejects().get(0)).contains("bad \ufffd");
        assertThat(result.rejects().get(1)).contains("exceeds the limit").hasSizeLessThan(11_000);
    }

    @Test
    void rejectsByteThatTheDeclaredEncodingLacks() {
        TestFeed.Result result = new TestFeed("columns: {s: text}\ncsv: {encoding: windows-1252}")
                .addFile("s\n\u0080\n\u0081\n".getBytes(StandardCharsets.ISO_8859_1))
                .load();
        assertThat(result.rows()).containsExactly("€");
        assertThat(result.getRejectedLines()).containsExactly(3);
    }

    @Test
    void failsFileWhoseHeaderIsInAnotherEncoding() {
        TestFeed.Result result = new TestFeed("columns: {s: text, größe: int}")
                .addFile("s,größe\na,1\n".getBytes(StandardCharsets.ISO_8859_1))
                .addFile("s,größe\na,1\n".replace("größe", "n").getBytes(StandardCharsets.UTF_16LE))
                .load();
        assertThat(List.of(0, 1))
                .allSatisfy(id -> assertThat(result.getError(id)).contains("`csv.encoding`"));
    }

    @Test
    void rejectsTooLongFirstLineOfFileWithoutHeader() {
        TestFeed.Result result =
                TestFeed.load("columns: {a: int, b: int}\ncsv: {header: false}", "x".repeat(3 << 20) + "\n1,2\n");
        assertThat(result.rows()).containsExactly("1|2");
        assertThat(result.getRejectedLines()).containsExactly(1);
    }
}
