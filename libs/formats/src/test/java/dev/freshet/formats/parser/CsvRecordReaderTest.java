package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CsvRecordReaderTest {
    private static final String POLLS = """
            columns:
              t: timestamp
              router: {type: text, from: [router, Router Name]}
              n: bigint
            time: t
            """;
    private static final String T = "2025-01-01 10:00:00";
    private static final String CLEAN = "t,router,n\n" + T + ",a,1\n" + T + ",b,2\n";
    private static final List<String> ROWS = List.of(T + "|a|1", T + "|b|2");

    static Stream<String> getEquivalentVariants() {
        return Stream.of(
                CLEAN,
                CLEAN.strip(),
                "\uFEFF" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.replaceFirst("\n", "\r\n"),
                CLEAN.replace("\n", "\r\n").replaceFirst("\r\n", "\n"),
                "\n\n" + CLEAN.replace("\n", "\n\n"),
                CLEAN.replace("\n", "\n,,\n  \n"),
                CLEAN.replace("\n", ",\n"),
                CLEAN.replaceFirst("\n", ",\n"),
                CLEAN.replace(",", ", "),
                CLEAN.replace(',', ';'),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(',', '|'),
                CLEAN.replace(',', '^'),
                CLEAN.replace(',', '\u0001'),
                "sep=;\n" + CLEAN.replace(',', ';'),
                "Polls by \"router\nExported,router\n\n" + CLEAN,
                CLEAN.replaceAll("[^,\n]+", "\"$0\""),
                CLEAN.replace("t,router,n", " T , ROUTER NAME,N"),
                "n,t,router\n1," + T + ",a\n2," + T + ",b\n");
    }

    @ParameterizedTest
    @MethodSource("getEquivalentVariants")
    void readsEquivalentVariants(String text) {
        TestFeed.Result result = TestFeed.load(POLLS, text);
        assertThat(result.getOutcome(0).rejected()).isZero();
        assertThat(result.rows()).isEqualTo(ROWS);
    }

    @Test
    void reportsPhysicalLineNumbers() {
        TestFeed.Result result = TestFeed.load(POLLS, """
                Title

                t,router,n
                %1$s,"two
                lines",1

                %1$s,"bad
                too",3.7
                %1$s,short
                %1$s,"stray,1
                %1$s,"good",2
                t,router,n
                %1$s,a,1,extra
                ,untimed,1
                """.formatted(T));
        assertThat(result.rows()).containsExactly(T + "|two\nlines|1", T + "|good|2");
        assertThat(result.getRejectedLines()).containsExactly(7, 9, 10, 12, 13, 14);
        assertThat(result.rejects().get(0)).contains("'n' holds '3.7'").endsWith("|" + T + ",\"bad\ntoo\",3.7");
        assertThat(result.rejects().get(1)).contains("Expected 3 fields and found 2");
        assertThat(result.getOutcome(0).rejected()).isEqualTo(6);
    }

    @Test
    void excludesBlankRowsAndRepeatedHeadersFromTextColumns() {
        String table = "columns: {a: text, b: text}";
        assertThat(TestFeed.load(table, "a,b\n1,2\n,\n , \n").rows()).containsExactly("1|2");
        assertThat(TestFeed.load(table, "a,b\n1,2\na,b\n").getRejectedLines()).containsExactly(3);
        assertThat(TestFeed.load("columns: {a: int}", "a,b\n1,2\n,x\n").rows()).containsExactly("1", "NULL");
    }

    @Test
    void reportsDriftAndReadsMissingColumnAsNull() {
        TestFeed.Result result = TestFeed.load(POLLS, "t,site,n\n" + T + ",x,1\n");
        assertThat(result.rows()).containsExactly(T + "|NULL|1");
        assertThat(result.getOutcome(0).drift()).containsExactly("Missing: 'router'.", "Not declared: 'site'.");
    }

    @Test
    void failsFileWithUnusableHeader() {
        assertThat(TestFeed.load(POLLS, "when,n\n" + T + ",1\n").getError(0))
                .contains("time column 't'", "'when'", "`columns.t.from`");
        assertThat(TestFeed.load(POLLS, "t,n,N\n" + T + ",1,2\n").getError(0)).contains("'n' 2 times");
        assertThat(TestFeed.load("columns: {a: int}", "1,2\n3,4\n").getError(0)).contains("`csv.header`");
        assertThat(TestFeed.load("columns: {a: int, b: {type: int, required: true}}", "a\n1\n")
                        .getError(0))
                .contains("required column 'b'");
    }

    @Test
    void appliesCsvOptions() {
        String table = """
                columns: {name: text, price: 'decimal(6,2)', n: int}
                csv: {header: false, skip: 2, decimal: ",", nulls: [NA, "-999"], encoding: latin-1}
                """;
        byte[] file = "x;1;1\nx;1;1\nZoë;1,5; -999\nNA;NA;2\ny;1.234;3\n".getBytes(StandardCharsets.ISO_8859_1);
        TestFeed.Result result = new TestFeed(table).addFile(file).load();
        assertThat(result.rows()).containsExactly("Zoë|1.50|NULL", "NULL|NULL|2");
        assertThat(result.rejects()).singleElement().asString().startsWith("5|").contains("`csv.decimal`");
    }

    @Test
    void detectsUtf16ByByteOrderMark() {
        assertThat(new TestFeed(POLLS)
                        .addFile(("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE))
                        .load()
                        .rows())
                .isEqualTo(ROWS);
    }

    @Test
    void preservesSpacesAndNaInText() {
        assertThat(TestFeed.load("columns: {a: text, n: int}", "a,n\n x , 1 \nNA, \n\"\",3\n")
                        .rows())
                .containsExactly(" x |1", "NA|NULL", "NULL|3");
    }
}
