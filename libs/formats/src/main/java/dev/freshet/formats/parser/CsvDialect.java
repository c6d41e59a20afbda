package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The syntax of delimited text.
 *
 * @param quote one ASCII character, or empty for no quoting
 * @param escape one ASCII character, or empty if a quote is escaped only by doubling
 */
public record CsvDialect(String delimiter, String quote, String escape) {
    static CsvDialect of(Feed.CsvOptions options, String delimiter) {
        String quote = options.quote().orElse("\"");
        return new CsvDialect(
                delimiter,
                quote,
                options.escape().filter(escape -> !escape.equals(quote)).orElse(""));
    }

    /** Splits the first lines of a file. It omits the records that are malformed or blank. */
    public List<TextRecord> parseRecords(List<Line> head, int maxCount) {
        List<TextRecord> records = new ArrayList<>();
        String text = head.stream().map(line -> line.text() + "\n").collect(Collectors.joining());
        LineReader lines = new LineReader(new TextBuffer(text.getBytes(StandardCharsets.UTF_8)), 0, false);
        CsvParser parser = new CsvParser(this);
        while (records.size() < maxCount && lines.next()) {
            Line first = head.get((int) lines.getNumber() - 1);
            if (lines.getError() != null || parser.parse(lines) != CsvParser.Result.VALID) {
                CsvParser.rewindToFirstLine(lines);
            } else if (!parser.isBlank()) {
                records.add(new TextRecord(
                        first,
                        head.get((int) lines.getNumber() - 1).number(),
                        parser.getFields().getTexts()));
            }
            lines.unmark();
        }
        return records;
    }

    /** Returns the most frequent number of fields in the records of {@code head}. */
    public int getModalFieldCount(List<Line> head) {
        return parseRecords(head, head.size()).stream()
                .collect(Collectors.groupingBy(record -> record.fields().size(), Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }
}
