package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvDialectTest {
    private static final String NOTES = "columns: {t: timestamp, note: text}\ntime: t\n";
    private static final String DUMP =
            "t\tnote\n2025-03-10 10:05\t\"open\n2025-03-10 10:06\tmiddle\n2025-03-10 10:07\tpipe 5\"\n";

    private static TestFeed.Result loadNotes(String options, String text) {
        return new TestFeed(NOTES + "csv: " + options).addFile(text).query("SELECT note FROM feed");
    }

    @Test
    void rejectsQuotedFieldWhoseLinesAreRecords() {
        TestFeed.Result result = loadNotes("{}", DUMP);
        assertThat(result.rows()).containsExactly("middle", "pipe 5\"");
        assertThat(result.rejects())
                .singleElement()
                .asString()
                .startsWith("2|")
                .contains("ambiguous", "line 4", "`csv.quote");
    }

    @Test
    void detectsAmbiguousQuoteInUndeclaredField() {
        assertThat(TestFeed.load("columns: {t: timestamp}", DUMP).getRejectedLines())
                .containsExactly(2);
    }

    @Test
    void explicitQuoteOptionResolvesAmbiguity() {
        assertThat(loadNotes("{quote: ''}", DUMP).rows()).containsExactly("\"open", "middle", "pipe 5\"");
        assertThat(loadNotes("{quote: '\"'}", DUMP).rows())
                .singleElement()
                .asString()
                .startsWith("open\n")
                .endsWith("pipe 5");
    }

    @Test
    void acceptsMultiLineFieldThatContainsDelimiters() {
        assertThat(loadNotes("{}", "t,note\n2025-03-10,\"Hello\nworld, again\nand, again\"\n")
                        .rows())
                .containsExactly("Hello\nworld, again\nand, again");
    }

    @Test
    void readsBackslashEscapes() {
        String text = """
                t,note
                2025-03-10,"say \\"hi\\", twice"
                2025-03-10,"pipe 5\\""
                2025-03-10,a\\nb\\tc\\\\d\\,e\\q
                2025-03-10,\\N
                """;
        assertThat(loadNotes("{escape: '\\'}", text).rows())
                .containsExactly("say \"hi\", twice", "pipe 5\"", "a\nb\tc\\d,e\\q", "NULL");
        assertThat(loadNotes("{}", text).rejects().get(0)).contains("`csv.escape`");
    }

    @Test
    void readsEscapedLineBreakWithoutQuoting() {
        assertThat(loadNotes("{escape: '\\', quote: ''}", "t\tnote\n2025-03-10\t\"a\\\nb\n2025-03-10\tc\n")
                        .rows())
                .containsExactly("\"a\nb", "c");
    }

    @Test
    void readsOtherQuoteCharacter() {
        assertThat(loadNotes("{quote: \"'\"}", "t,note\n2025-03-10,'it''s, \"so\"'\n")
                        .rows())
                .containsExactly("it's, \"so\"");
    }

    @Test
    void skipsCommentsButNotLinesInsideQuotes() {
        TestFeed.Result result = loadNotes(
                "{comment: '#'}",
                "# t,note\n".repeat(200) + "t,note\n# \"open\n2025-03-10,\"a\n# b\"\n2025-03-10,c # d\nx,e\n");
        assertThat(result.rows()).containsExactly("a\n# b", "c # d");
        assertThat(result.getRejectedLines()).containsExactly(206);
        assertThat(result.getOutcome(0).drift()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"^Summary$", "mmary", "^x?Summary", "^Total|Summary"})
    void skipsEverythingFromFooter(String footer) {
        String summary = "Summary\nt,note,more\n2025-03-11,total\n";
        TestFeed.Result result = new TestFeed(NOTES + "csv: {footer: '" + footer + "'}")
                .addFile("t,note\n2025-03-10,a\n" + summary)
                .addFile("t,note\n" + summary)
                .load();
        assertThat(result.rows()).containsExactly("2025-03-10 00:00:00|a");
        assertThat(result.rejects()).isEmpty();
        assertThat(result.getOutcome(1).drift()).isEmpty();
    }
}
