package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RecordBoundaryTest {
    private static final String COLUMNS = "columns: {n: int, s: text, line: {type: int, metadata: line}}\n";

    @TempDir
    Path directory;

    static Stream<Arguments> getGrowingFiles() {
        return Stream.of(
                Arguments.of("", "UTF-8", "n,s\r\n1,5\" disk\r\n\r\n2,\"two\r\nlines é\"\r\nx,bad\r\n3,\"a\"\"b\"\r\n"),
                Arguments.of("", "UTF-16LE", "\ufeffn,s\n1,é\n2,\"😀\nb\"\n3,c\n"),
                Arguments.of("csv: {encoding: latin-1, footer: ^End}", "ISO-8859-1", "n;s\n1;éé\n2;b\nEnd\n3;c\n"),
                Arguments.of("", "UTF-8", "#Fields: n s\n1 a\n#Fields: s n\nb 2\nc 3\n#Fields: n s\n4 d\n"),
                Arguments.of(
                        "format: json", "UTF-8", "{\"n\":1}\n{\n \"n\":2\n}{\"n\":3}\nnoise\n[{\"n\":4},{\"n\":5}]\n"),
                Arguments.of("format: lines\npattern: '(?<n>\\d) (?<s>.*)'", "UTF-8", "1 a\n\0\0\0" + "2 é\n3 c\n"));
    }

    @ParameterizedTest
    @MethodSource("getGrowingFiles")
    void loadsEachRecordOnceAsFileGrowsByteByByte(String keys, String charset, String text) throws IOException {
        byte[] content = text.getBytes(charset);
        TestFeed increments = new TestFeed(COLUMNS + keys);
        Path file = directory.resolve("log");
        ResumePoint start = ResumePoint.START;
        for (int length = 4; length <= content.length; length++) {
            Files.write(file, Arrays.copyOf(content, length));
            ResumePoint previous = start;
            ResumePoint end = RecordBoundary.findEnd(increments.getFeed(), file, previous, Long.MAX_VALUE);
            if (end.offset() > previous.offset()) {
                increments.addFile(content).updateLastFile(input -> input.withSlice(previous, end.offset()));
            }
            start = end;
        }

        TestFeed.Result expected = new TestFeed(COLUMNS + keys).addFile(content).load();
        TestFeed.Result actual = increments.load();
        assertThat(start.offset()).isEqualTo(content.length);
        assertThat(actual.rows()).isNotEmpty().isEqualTo(expected.rows());
        assertThat(actual.rejects()).isEqualTo(expected.rejects());
    }

    @Test
    void doesNotWaitForQuoteThatEnclosesRecords() throws IOException {
        Path file = Files.writeString(directory.resolve("log"), "n,s\n1,\"open\n2,b\n3,c\n");
        assertThat(RecordBoundary.findEnd(new TestFeed(COLUMNS).getFeed(), file, ResumePoint.START, Long.MAX_VALUE)
                        .offset())
                .isEqualTo(Files.size(file));
    }

    @Test
    void recoversLineCountAndDirectiveFromOffsetAlone() {
        String loaded = "#Fields: n s\n1 a\n#Fields: s n\n";
        TestFeed.Result result = new TestFeed(COLUMNS)
                .addFile(loaded + "b 2\n")
                .updateLastFile(file -> file.withSlice(ResumePoint.ofOffset(loaded.length()), Long.MAX_VALUE))
                .load();
        assertThat(result.rows()).containsExactly("2|b|4");
    }
}
