package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The header of a CSV file. The declared names determine which line it is and what the delimiter is, so nothing is
 * guessed from the values.
 *
 * @param lastLineNumber that of the last line before the records
 * @param names empty strings if the file has no header
 * @param fieldIndexes by column name, for the declared columns that the file has
 * @param padded whether a space follows each delimiter as a matter of style, and so is not part of a value
 */
public record CsvHeader(
        CsvDialect dialect,
        long lastLineNumber,
        List<String> names,
        Map<String, Integer> fieldIndexes,
        boolean padded,
        List<String> drift) {
    public static final List<String> COMMON_DELIMITERS = List.of(",", ";", "\t", "|");

    private static final Pattern OTHER_DELIMITER = Pattern.compile("[^\\p{L}\\p{N}\"'_./()\\ufffd-]");
    private static final int MAX_OTHER_DELIMITER_COUNT = 16;

    private record Candidate(CsvDialect dialect, TextRecord record, long matchCount) {}

    /** Returns the punctuation of the lines that have no common delimiter. */
    public static List<String> findOtherDelimiters(List<Line> head) {
        return head.stream()
                .map(Line::text)
                .filter(text -> COMMON_DELIMITERS.stream().noneMatch(text::contains))
                .flatMap(text -> OTHER_DELIMITER.matcher(text).results())
                .map(MatchResult::group)
                .distinct()
                .limit(MAX_OTHER_DELIMITER_COUNT)
                .toList();
    }

    /** Finds the line with the most declared names. Throws if it lacks a mandatory column. */
    static CsvHeader find(InputSchema schema, List<Line> head) {
        Feed.CsvOptions options = schema.feed().csv();
        Candidate best = findBestCandidate(schema, head, getCandidateDelimiters(options))
                .or(() -> findBestCandidate(
                        schema, head, options.delimiter().isPresent() ? List.of() : findOtherDelimiters(head)))
                .orElseGet(() -> getFirstRecord(options, head));
        Line firstLine = best.record().firstLine();
        firstLine.error().ifPresent(error -> {
            throw new BadFileException("Cannot read the header on line " + firstLine.number() + ". " + error);
        });
        List<String> names = best.record().fields();
        CsvHeader header = ofNames(schema, best.dialect(), names);
        ColumnMatcher.requirePresent(schema, header.fieldIndexes().keySet(), names);
        List<String> drift = new ArrayList<>(header.drift());
        if (firstLine.number() > head.get(0).number()) {
            drift.add("The lines above the header on line " + firstLine.number() + " were left out.");
        }
        long lastLineNumber = best.record().lastLineNumber();
        boolean padded = names.stream().skip(1).allMatch(name -> name.startsWith(" "))
                && isPadded(
                        best.dialect(),
                        head.stream()
                                .filter(line -> line.number() > lastLineNumber)
                                .toList());
        return new CsvHeader(best.dialect(), lastLineNumber, names, header.fieldIndexes(), padded, drift);
    }

    static CsvHeader ofNames(InputSchema schema, CsvDialect dialect, List<String> names) {
        FileLimits.checkColumnCount(names.size());
        Map<String, Integer> fieldIndexes = new HashMap<>();
        for (FeedColumn column : schema.getColumns()) {
            ColumnMatcher.findIndex(names, column).ifPresent(index -> fieldIndexes.put(column.name(), index));
        }
        List<String> unused = IntStream.range(0, names.size())
                .filter(index -> !fieldIndexes.containsValue(index))
                .mapToObj(names::get)
                .toList();
        return new CsvHeader(
                dialect,
                0,
                names,
                fieldIndexes,
                false,
                ColumnMatcher.describeDrift(schema, fieldIndexes.keySet(), unused));
    }

    /** Without a header, the fields are the declared columns in their order. */
    static CsvHeader detectPositional(InputSchema schema, List<Line> head) {
        Feed.CsvOptions options = schema.feed().csv();
        int columnCount = schema.getColumns().size();
        CsvDialect dialect = getCandidateDelimiters(options).stream()
                .map(delimiter -> CsvDialect.of(options, delimiter))
                .filter(candidate -> candidate.getModalFieldCount(head) >= columnCount)
                .findFirst()
                .orElseThrow(() -> new BadFileException("The records have fewer fields than the " + columnCount
                        + " declared columns. Set `csv.delimiter` or `csv.skip`, or correct `columns`."));
        return ofPositions(schema, dialect, dialect.getModalFieldCount(head));
    }

    static CsvHeader ofPositions(InputSchema schema, CsvDialect dialect, int fieldCount) {
        FileLimits.checkColumnCount(fieldCount);
        Map<String, Integer> fieldIndexes = new HashMap<>();
        schema.getColumns().forEach(column -> fieldIndexes.put(column.name(), fieldIndexes.size()));
        List<String> unused = IntStream.range(fieldIndexes.size(), fieldCount)
                .mapToObj(index -> "column " + (index + 1))
                .toList();
        return new CsvHeader(
                dialect,
                0,
                Collections.nCopies(fieldCount, ""),
                fieldIndexes,
                false,
                ColumnMatcher.describeDrift(schema, fieldIndexes.keySet(), unused));
    }

    static List<String> getCandidateDelimiters(Feed.CsvOptions options) {
        boolean decimalComma = options.decimal().equals(Optional.of(","));
        return options.delimiter()
                .map(List::of)
                .orElse(decimalComma ? List.of(";", "\t", "|", ",") : COMMON_DELIMITERS);
    }

    private static boolean isPadded(CsvDialect dialect, List<Line> lines) {
        return dialect.parseRecords(lines, 1).stream()
                .flatMap(record -> record.fields().stream().skip(1))
                .anyMatch(field -> field.startsWith(" "));
    }

    private static Optional<Candidate> findBestCandidate(InputSchema schema, List<Line> head, List<String> delimiters) {
        List<FeedColumn> columns = schema.getColumns();
        Candidate best = null;
        // The first line is nearly always the header, so it is tried before the others are split.
        for (int recordCount : new int[] {1, head.size()}) {
            for (String delimiter : delimiters) {
                CsvDialect dialect = CsvDialect.of(schema.feed().csv(), delimiter);
                for (TextRecord record : dialect.parseRecords(head, recordCount)) {
                    Set<String> names = record.fields().stream()
                            .map(ColumnMatcher::normalize)
                            .collect(Collectors.toSet());
                    long matchCount = columns.stream()
                            .filter(column -> ColumnMatcher.getSourceNames(column).stream()
                                    .map(ColumnMatcher::normalize)
                                    .anyMatch(names::contains))
                            .count();
                    if (matchCount > (best == null ? 0 : best.matchCount())) {
                        best = new Candidate(dialect, record, matchCount);
                    }
                    if (matchCount == columns.size()) {
                        return Optional.ofNullable(best);
                    }
                }
            }
        }
        return Optional.ofNullable(best);
    }

    private static Candidate getFirstRecord(Feed.CsvOptions options, List<Line> head) {
        return getCandidateDelimiters(options).stream()
                .map(delimiter -> CsvDialect.of(options, delimiter))
                .flatMap(dialect ->
                        dialect.parseRecords(head, 1).stream().map(record -> new Candidate(dialect, record, 0)))
                .max(Comparator.comparingInt(
                        candidate -> candidate.record().fields().size()))
                .orElseThrow(() -> new BadFileException("The file has no header. Set `csv.skip`, or check `format`."));
    }
}
