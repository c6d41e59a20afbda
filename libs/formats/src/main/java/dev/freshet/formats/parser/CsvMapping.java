package dev.freshet.formats.parser;

import dev.freshet.model.definition.FeedColumn;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Maps the fields of CSV records under one header to the declared columns. Not thread-safe. */
final class CsvMapping {
    private static final Pattern NUMBER_OR_TIME = Pattern.compile(".*\\d.*|\\s*");
    private static final Set<String> TYPES_WITHOUT_DIGITS = Set.of("VARCHAR", "BOOLEAN", "JSON");

    private final CsvHeader header;
    private final List<FeedColumn> columns;
    private final List<String> nullTokens;
    private final byte[][] nullTokenBytes;
    private final byte[] firstName;

    /** By column; -1 if the header lacks it. */
    private final int[] fieldIndexes;

    private final boolean[] isText;
    private final FieldBuffer values = new FieldBuffer();

    CsvMapping(InputSchema schema, CsvHeader header, List<String> nullTokens) {
        this.header = header;
        this.columns = schema.getColumns();
        this.nullTokens = nullTokens;
        this.nullTokenBytes = nullTokens.stream()
                .filter(token -> !token.isEmpty())
                .map(token -> token.getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
        this.firstName = header.names().stream().findFirst().orElse("").getBytes(StandardCharsets.UTF_8);
        this.fieldIndexes = columns.stream()
                .mapToInt(column -> header.fieldIndexes().getOrDefault(column.name(), -1))
                .toArray();
        this.isText = new boolean[columns.size()];
        for (int i = 0; i < isText.length; i++) {
            isText[i] = columns.get(i).type().equals("VARCHAR");
        }
    }

    /** Returns why a record does not fit the header. Extra empty fields are allowed, as is the lack of unnamed and unused ones. */
    @Nullable
    String validate(FieldBuffer fields) {
        List<String> names = header.names();
        if (fields.getCount() == names.size()) {
            boolean repeatsHeader = fields.getEnd(0) - fields.getStart(0) == firstName.length
                    && Arrays.equals(
                            fields.getBytes(), fields.getStart(0), fields.getEnd(0), firstName, 0, firstName.length)
                    && fields.getTexts().equals(names);
            return repeatsHeader ? "The record repeats the header." : null;
        }
        boolean fits = true;
        for (int i = names.size(); i < fields.getCount(); i++) {
            fits &= isNull(fields.getBytes(), fields.getStart(i), fields.getEnd(i));
        }
        for (int i = fields.getCount(); i < names.size(); i++) {
            fits &= names.get(i).isEmpty() && !header.fieldIndexes().containsValue(i);
        }
        return fits ? null : "Expected " + names.size() + " fields and found " + fields.getCount() + ".";
    }

    /** Returns one field for each column. */
    FieldBuffer map(FieldBuffer fields) {
        byte[] bytes = fields.getBytes();
        values.wrap(bytes);
        for (int column = 0; column < fieldIndexes.length; column++) {
            int index = fieldIndexes[column];
            if (index < 0) {
                values.addNull();
                continue;
            }
            int start = fields.getStart(index);
            int end = fields.getEnd(index);
            while (start < end && bytes[start] == ' ' && (header.padded() || !isText[column])) {
                start++;
            }
            while (start < end && !isText[column] && bytes[end - 1] == ' ') {
                end--;
            }
            if (isNull(bytes, start, end)) {
                values.addNull();
            } else {
                values.add(start, end);
            }
        }
        return values;
    }

    /**
     * Whether most lines of a multi-line record would be records of their own if quotes were plain text: they have the
     * header's number of fields, with digits where numbers and times belong.
     */
    boolean consistsOfRecords(String text) {
        List<String> lines = text.lines().filter(line -> !line.isBlank()).toList();
        return header.names().size() > 1
                && lines.size() > 1
                && 2 * lines.stream().filter(this::isPlausibleRecord).count() > lines.size();
    }

    private boolean isPlausibleRecord(String line) {
        String[] fields = StringUtils.splitByWholeSeparatorPreserveAllTokens(
                line, header.dialect().delimiter());
        return fields.length == header.names().size()
                && IntStream.range(0, fieldIndexes.length)
                        .filter(column -> fieldIndexes[column] >= 0
                                && columns.get(column).expr().isEmpty()
                                && !TYPES_WITHOUT_DIGITS.contains(
                                        columns.get(column).type()))
                        .mapToObj(column -> fields[fieldIndexes[column]])
                        .allMatch(field -> nullTokens.contains(field)
                                || NUMBER_OR_TIME.matcher(field).matches());
    }

    private boolean isNull(byte[] bytes, int start, int end) {
        for (byte[] token : nullTokenBytes) {
            if (end - start == token.length && ByteScanner.startsWith(bytes, start, end, token)) {
                return true;
            }
        }
        return start == end;
    }
}
