package dev.freshet.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.model.time.Times;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Writes random rows in each dialect and reads them back three ways: on the fast path, on the validating path that an
 * invalid row triggers, and with every value converted in SQL and none by a Java parser.
 */
class RoundTripPropertyTest {
    private static final int SEED_COUNT = Integer.getInteger("seeds", 3);
    private static final List<String> NAMES = List.of("t", "s", "n", "u", "d", "x");
    private static final List<String> TYPES =
            List.of("timestamp", "text", "bigint", "ubigint", "'decimal(12,3)'", "double");
    private static final List<String> TEXT_PIECES =
            List.of("a", "é", "\"", ",", ";", "\n", "\r\n", " ", "\\", "#", "'", "\t", "😀", "}{", "N", "|");
    private static final ZoneId ZONE = ZoneId.of("America/New_York");
    private static final String QUERY = "SELECT epoch_us(t), s, n, u, d, x FROM feed";

    /** {@code fields} are as a producer would print them. */
    private record Row(List<String> fields, String expected) {}

    enum Dialect {
        RFC_4180("", "[^\\s\\S]"),
        SEMICOLONS_AND_DECIMAL_COMMA("csv: {decimal: ','}", "[^\\s\\S]"),
        SINGLE_QUOTES_WITHOUT_HEADER("csv: {quote: \"'\", header: false, delimiter: '::'}", "[^\\s\\S]"),
        BACKSLASH_ESCAPES("csv: {escape: '\\'}", "[^\\s\\S]"),
        POSTGRES_TEXT("csv: {escape: '\\', quote: ''}", "[^\\s\\S]"),
        TABS_WITHOUT_QUOTING("csv: {quote: '', comment: '#', footer: '^Total$'}", "[\t\r\n]"),
        W3C("", "[\\s\"]"),
        LINES("format: lines\npattern: '^(?<t>.*)\t(?<s>.*)\t(?<n>.*)\t(?<u>.*)\t(?<d>.*)\t(?<x>.*)$'", "[\t\r\n]"),
        JSON_LINES("format: json", "[^\\s\\S]"),
        JSON_CONCATENATED("format: json", "[^\\s\\S]"),
        JSON_PRETTY("format: json", "[^\\s\\S]"),
        JSON_ARRAY("format: json", "[^\\s\\S]"),
        JSON_ENVELOPE("format: json\nrecords: $.Records", "[^\\s\\S]");

        final String keys;
        final String unrepresentable;

        Dialect(String keys, String unrepresentable) {
            this.keys = keys;
            this.unrepresentable = unrepresentable;
        }
    }

    @ParameterizedTest
    @EnumSource
    void readsBackWhatWasWritten(Dialect dialect) throws IOException {
        for (int seed = 0; seed < SEED_COUNT; seed++) {
            Random random = new Random(31L * seed + dialect.name().hashCode());
            // A large file spans several buffers, slices and row groups, and makes the reader count invalid rows.
            boolean isLarge =
                    seed == 0 && (dialect == Dialect.RFC_4180 || dialect == Dialect.JSON_PRETTY || SEED_COUNT > 3);
            List<Row> rows = Stream.generate(() -> generateRow(random, dialect))
                    .limit(isLarge ? 42_000 : 1 + random.nextInt(300))
                    .toList();
            List<String> expected = rows.stream().map(Row::expected).toList();
            List<List<String>> records =
                    new ArrayList<>(rows.stream().map(Row::fields).toList());
            String text = writeFile(dialect, records, random);
            String description = dialect + ", seed " + seed;

            TestFeed.Result fast =
                    new TestFeed(buildDefinition(dialect, false)).addFile(text).query(QUERY);
            assertThat(fast.rejects()).as(description).isEmpty();
            assertEqualRows(fast, expected, description);
            assertThat(fast.writeCount()).as(description).isOne();
            if (dialect != Dialect.SEMICOLONS_AND_DECIMAL_COMMA) {
                assertEqualRows(
                        new TestFeed(buildDefinition(dialect, true))
                                .addFile(text)
                                .query(QUERY),
                        expected,
                        description);
            }

            records.add(
                    random.nextInt(records.size() + 1),
                    List.of("2024-01-01T00:00:00Z", "invalid", "3.7", "1", "1", "1"));
            String dirtyText = writeFile(dialect, records, random);
            TestFeed.Result validated = new TestFeed(buildDefinition(dialect, false))
                    .addFile(TestFeed.compressGzip(dirtyText))
                    .query(QUERY);
            assertEqualRows(validated, expected, description);
            assertThat(validated.rejects())
                    .as(description)
                    .singleElement()
                    .asString()
                    .contains("'n' holds", "invalid");
            int expectedLine = (int) dirtyText
                            .substring(0, dirtyText.indexOf("invalid"))
                            .lines()
                            .count()
                    - (dialect == Dialect.JSON_PRETTY ? 2 : 0);
            assertThat(validated.getRejectedLines()).as(description).containsExactly(expectedLine);
        }
    }

    private static void assertEqualRows(TestFeed.Result result, List<String> expected, String description) {
        assertThat(result.getOutcome(0)).isNotNull();
        assertThat(result.rows().size()).as(description).isEqualTo(expected.size());
        for (int index = 0; index < expected.size(); index++) {
            // The engine and Java print doubles differently.
            String row = result.rows().get(index);
            int last = row.lastIndexOf('|') + 1;
            String actual = row.substring(0, last) + Double.parseDouble(row.substring(last));
            if (!actual.equals(expected.get(index))) {
                assertThat(actual).as(description + ", row " + index).isEqualTo(expected.get(index));
            }
        }
    }

    /** A column with an {@code expr} has no Java parser. */
    private static String buildDefinition(Dialect dialect, boolean convertsInSql) {
        return IntStream.range(0, NAMES.size())
                .mapToObj(index -> NAMES.get(index) + ": {type: " + TYPES.get(index)
                        + (convertsInSql ? ", from: " + NAMES.get(index) + ", expr: " + NAMES.get(index) : "") + "}")
                .collect(Collectors.joining(", ", dialect.keys + "\ntime: t\ntimezone: " + ZONE + "\ncolumns: {", "}"));
    }

    private static Row generateRow(Random random, Dialect dialect) {
        Instant instant = Instant.ofEpochSecond(
                random.nextLong(2_000_000_000L), random.nextBoolean() ? 0 : random.nextInt(1_000_000_000));
        LocalDateTime local = LocalDateTime.ofInstant(instant, ZONE);
        String time =
                random.nextBoolean() && ZONE.getRules().getValidOffsets(local).size() == 1
                        ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local)
                        : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                                instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 49))));
        String text = "v"
                + random.ints(random.nextInt(5), 0, TEXT_PIECES.size())
                        .mapToObj(TEXT_PIECES::get)
                        .collect(Collectors.joining())
                        .replaceAll(dialect.unrepresentable, "_");
        String number = random.nextInt(10) == 0 ? "" : Long.toString(random.nextLong() >> random.nextInt(64));
        String unsigned = Long.toUnsignedString(random.nextLong() >>> (random.nextInt(3) * 30));
        BigDecimal decimal = BigDecimal.valueOf(random.nextInt() >> random.nextInt(2, 32), random.nextInt(1, 4));
        String real = random.nextBoolean()
                ? Double.toString(random.nextGaussian() * 1e9)
                : BigDecimal.valueOf(random.nextLong() >> 20, random.nextInt(12))
                        .toPlainString();
        return new Row(
                List.of(time, text, number, unsigned, decimal.toPlainString(), real),
                String.join(
                        "|",
                        Long.toString(Times.toMicros(instant)),
                        text,
                        number.isEmpty() ? "NULL" : number,
                        unsigned,
                        decimal.setScale(3).toPlainString(),
                        Double.toString(Double.parseDouble(real))));
    }

    private static String writeFile(Dialect dialect, List<List<String>> records, Random random) {
        String ending = random.nextBoolean() ? "\n" : "\r\n";
        Stream<String> lines = records.stream().map(fields -> writeRecord(dialect, fields, random));
        return switch (dialect) {
            case RFC_4180, BACKSLASH_ESCAPES ->
                lines.collect(Collectors.joining(ending, String.join(",", NAMES) + ending, ""));
            case SEMICOLONS_AND_DECIMAL_COMMA ->
                lines.collect(Collectors.joining(ending, "\ufeff" + String.join(";", NAMES) + ending, ending));
            case POSTGRES_TEXT -> lines.collect(Collectors.joining(ending, String.join("\t", NAMES) + ending, ending));
            case TABS_WITHOUT_QUOTING ->
                lines.collect(Collectors.joining(
                        ending + "# note" + ending,
                        String.join("\t", NAMES) + ending,
                        ending + "Total" + ending + "5"));
            case W3C ->
                lines.collect(Collectors.joining(ending, "#Fields: " + String.join(" ", NAMES) + ending, ending));
            case SINGLE_QUOTES_WITHOUT_HEADER, LINES, JSON_LINES, JSON_PRETTY ->
                lines.collect(Collectors.joining(ending));
            case JSON_CONCATENATED -> lines.collect(Collectors.joining());
            case JSON_ARRAY -> lines.collect(Collectors.joining("," + ending, "[", "]"));
            case JSON_ENVELOPE ->
                lines.collect(Collectors.joining(",", "{\"Version\": [1], \"Records\": [", "], \"Next\": null}"));
        };
    }

    private static String writeRecord(Dialect dialect, List<String> fields, Random random) {
        return switch (dialect) {
            case RFC_4180 -> join(fields, ",", field -> quote(field, "\"", random));
            case SEMICOLONS_AND_DECIMAL_COMMA ->
                join(
                        fields,
                        ";",
                        field -> quote(field.matches("[-\\d.E]+") ? field.replace('.', ',') : field, "\"", random));
            case SINGLE_QUOTES_WITHOUT_HEADER -> join(fields, "::", field -> quote(field, "'", random));
            case BACKSLASH_ESCAPES ->
                join(fields, ",", field -> '"' + field.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            case POSTGRES_TEXT ->
                join(
                        fields,
                        "\t",
                        field -> field.isEmpty()
                                ? "\\N"
                                : field.replace("\\", "\\\\")
                                        .replace("\n", "\\n")
                                        .replace("\r", "\\r")
                                        .replace("\t", "\\t"));
            case TABS_WITHOUT_QUOTING, LINES -> String.join("\t", fields);
            case W3C -> join(fields, " ", field -> field.isEmpty() ? "-" : field);
            case JSON_PRETTY -> toJson(fields).toPrettyString();
            default -> toJson(fields).toString();
        };
    }

    private static String join(List<String> fields, String delimiter, UnaryOperator<String> encode) {
        return fields.stream().map(encode).collect(Collectors.joining(delimiter));
    }

    private static String quote(String field, String quote, Random random) {
        return random.nextInt(4) == 0 || !field.matches("[\\w.+-]*")
                ? quote + field.replace(quote, quote + quote) + quote
                : field;
    }

    private static ObjectNode toJson(List<String> fields) {
        ObjectNode object =
                JsonNodeFactory.instance.objectNode().put("t", fields.get(0)).put("s", fields.get(1));
        for (int index = 2; index < NAMES.size(); index++) {
            object.put(NAMES.get(index), fields.get(index).isEmpty() ? null : new BigDecimal(fields.get(index)));
        }
        return object;
    }
}
