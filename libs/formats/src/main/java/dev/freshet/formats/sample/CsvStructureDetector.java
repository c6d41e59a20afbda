package dev.freshet.formats.sample;

import dev.freshet.formats.parser.CsvDialect;
import dev.freshet.formats.parser.CsvHeader;
import dev.freshet.formats.parser.Line;
import dev.freshet.formats.parser.TextRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the delimiter and the header of delimited text from its first lines. */
final class CsvStructureDetector {
    private static final Predicate<String> IS_VALUE =
            Pattern.compile(" *[-+]?\\d[\\d .,:/TZ+-]*").asMatchPredicate();
    private static final int MAX_HEADER_CANDIDATES = 4;
    private static final int MIN_SPACE_SEPARATED_FIELDS = 3;

    /** The default format of VPC flow logs, which have no header when they come through CloudWatch. */
    private static final Pattern FLOW_LOG_RECORD = Pattern.compile("2 \\S+ eni-\\S+( \\S+){10} (OK|NODATA|SKIPDATA)");

    private static final List<String> FLOW_LOG_FIELDS = List.of(
            "version account_id interface_id srcaddr dstaddr srcport dstport protocol packets bytes start end action log_status"
                    .split(" "));

    private CsvStructureDetector() {}

    /** With {@code hasCsvName}, the file is taken to be CSV even if its lines are irregular. */
    static Optional<FileStructure> detect(List<Line> head, boolean hasCsvName) {
        Map<String, Object> options = new LinkedHashMap<>();
        List<Line> content = head.stream().filter(line -> !isComment(line)).toList();
        if (content.size() < head.size()) {
            options.put("comment", "#");
        }
        List<Line> lines = options.isEmpty()
                ? head
                : head.stream().filter(line -> !line.text().startsWith("#")).toList();
        return findDialect(lines, hasCsvName).map(dialect -> {
            if (!CsvHeader.COMMON_DELIMITERS.contains(dialect.delimiter())) {
                options.put("delimiter", dialect.delimiter());
            }
            Optional<List<String>> header = findHeader(lines, dialect);
            if (header.isPresent()) {
                return FileStructure.ofCsv(header.get(), options);
            }
            options.put("header", false);
            findCompleteRecords(lines, dialect).stream()
                    .findFirst()
                    .map(record -> record.firstLine().number() - 1)
                    .filter(skipCount -> skipCount >= lines.get(0).number())
                    .ifPresent(skipCount -> options.put("skip", skipCount));
            boolean isFlowLog = FLOW_LOG_RECORD.matcher(lines.get(0).text()).matches();
            return FileStructure.ofCsv(
                    isFlowLog
                            ? FLOW_LOG_FIELDS
                            : IntStream.rangeClosed(1, dialect.getModalFieldCount(lines))
                                    .mapToObj(number -> "column" + number)
                                    .toList(),
                    options);
        });
    }

    /** A header or a value may start with # too, but its line has a delimiter. */
    private static boolean isComment(Line line) {
        return line.text().startsWith("# ")
                && CsvHeader.COMMON_DELIMITERS.stream().noneMatch(line.text()::contains);
    }

    /** Returns the dialect that splits the most lines into the same number of fields. */
    private static Optional<CsvDialect> findDialect(List<Line> lines, boolean hasCsvName) {
        long lineCount = lines.stream().filter(line -> !line.text().isBlank()).count();
        List<String> otherDelimiters = new ArrayList<>(hasCsvName ? CsvHeader.findOtherDelimiters(lines) : List.of());
        otherDelimiters.removeAll(List.of(" ", ":"));
        return Stream.concat(CsvHeader.COMMON_DELIMITERS.stream(), otherDelimiters.stream())
                .flatMap(delimiter ->
                        Stream.of(new CsvDialect(delimiter, "\"", ""), new CsvDialect(delimiter, "\"", "\\")))
                .filter(dialect -> dialect.getModalFieldCount(lines) > 1)
                .max(Comparator.<CsvDialect>comparingLong(
                                dialect -> findCompleteRecords(lines, dialect).size())
                        .thenComparing(dialect -> dialect.getModalFieldCount(lines)))
                .filter(dialect ->
                        hasCsvName || 4L * findCompleteRecords(lines, dialect).size() > 3 * lineCount)
                .or(() -> Optional.of(new CsvDialect(" ", "\"", ""))
                        .filter(dialect -> isSpaceSeparated(lines, dialect, lineCount)))
                .or(() -> Optional.of(new CsvDialect(",", "\"", "")).filter(dialect -> hasCsvName && lineCount > 0));
    }

    /** Prose has spaces too, so nearly all lines must have one number of fields, of which at least two are numbers or times. */
    private static boolean isSpaceSeparated(List<Line> lines, CsvDialect dialect, long lineCount) {
        List<TextRecord> records = findCompleteRecords(lines, dialect);
        return dialect.getModalFieldCount(lines) >= MIN_SPACE_SEPARATED_FIELDS
                && 10L * records.size() >= 9 * lineCount
                && 2
                                * records.stream()
                                        .filter(record -> countFields(record, IS_VALUE) >= 2)
                                        .count()
                        >= records.size();
    }

    private static List<TextRecord> findCompleteRecords(List<Line> lines, CsvDialect dialect) {
        int fieldCount = dialect.getModalFieldCount(lines);
        return dialect.parseRecords(lines, lines.size()).stream()
                .filter(record -> record.fields().size() == fieldCount)
                .toList();
    }

    /** The header is the fullest of the first records that hold no number or time. Failing that, it is a first record with fewer of them than the last. */
    private static Optional<List<String>> findHeader(List<Line> lines, CsvDialect dialect) {
        int fieldCount = dialect.getModalFieldCount(lines);
        Predicate<String> isFilled = field -> !field.isBlank();
        List<TextRecord> records = dialect.parseRecords(lines, lines.size());
        List<TextRecord> filled = records.stream()
                .filter(record -> 2 * countFields(record, isFilled) > fieldCount)
                .toList();
        long valueCount = records.isEmpty() ? 0 : countFields(records.get(records.size() - 1), IS_VALUE);
        return filled.stream()
                .limit(MAX_HEADER_CANDIDATES)
                .filter(record ->
                        countFields(record, IS_VALUE) == 0 && record.fields().size() >= fieldCount - 1)
                .reduce((best, other) ->
                        valueCount > 0 && countFields(other, isFilled) > countFields(best, isFilled) ? other : best)
                .or(() -> filled.stream()
                        .findFirst()
                        .filter(record -> countFields(record, IS_VALUE) < valueCount
                                && countFields(record, String::isBlank) == 0
                                && !record.fields().contains("-")))
                .map(TextRecord::fields);
    }

    private static long countFields(TextRecord record, Predicate<String> test) {
        return record.fields().stream().filter(test).count();
    }
}
