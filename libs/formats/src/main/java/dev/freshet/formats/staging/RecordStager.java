package dev.freshet.formats.staging;

import dev.freshet.engine.Sql;
import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.parser.FieldBuffer;
import dev.freshet.formats.parser.InputSchema;
import dev.freshet.formats.parser.RecordReader;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes well-formed records to a staging file, from which the engine reads them. A column whose type has a {@link
 * ValueParser} is staged twice: as parsed values, and as the text of the values that were not parsed. Not thread-safe.
 */
public final class RecordStager implements AutoCloseable {
    /** The text of this many records with an unparsed value is kept, so that rejecting one needs no second scan. */
    private static final int MAX_KEPT_TEXT_COUNT = 100;

    private static final String PARSED_SUFFIX = "_parsed";

    /** The staged columns of one declared column. */
    private static final class Slot {
        final FeedColumn column;
        final ColumnBuffer texts;
        final @Nullable ValueParser parser;
        final ColumnBuffer parsedValues;
        boolean hasText;

        Slot(StagingFileWriter writer, String name, FeedColumn column, Optional<ValueParser> parser) {
            this.column = column;
            this.texts = writer.addTextColumn(name);
            this.parser = parser.orElse(null);
            this.parsedValues = parser.map(found -> writer.addColumn(found.createSchema(name + PARSED_SUFFIX)))
                    .orElse(texts);
        }

        /** Returns false if the type has a parser that did not parse the value. */
        boolean set(int row, byte[] bytes, int start, int end) {
            long value = parser == null ? ValueParser.NOT_PARSED : parser.parse(bytes, start, end);
            if (value != ValueParser.NOT_PARSED) {
                parsedValues.setLong(row, value);
                return true;
            }
            texts.setBytes(row, bytes, start, end);
            hasText = true;
            return parser == null;
        }
    }

    /** A finished staging file, and the SQL of its columns as {@link FieldQuery} has it. */
    public record StagedFile(Path path, Map<String, FieldQuery.Field> fields, Map<String, String> parsedValues) {}

    private final Path path;
    private final StagingFileWriter writer;
    private final ColumnBuffer fileIndexes;
    private final ColumnBuffer recordIndexes;
    private final ColumnBuffer lines;
    private final ColumnBuffer texts;
    private final boolean isLines;
    private final Slot[] fieldSlots;
    private final Slot[] metadataSlots;
    private int keptTextCount;

    /** {@code metadataColumns} are those whose values come with each record. */
    public RecordStager(InputSchema schema, List<FeedColumn> metadataColumns, Path path) {
        this.path = path;
        this.writer = new StagingFileWriter(path);
        this.fileIndexes = writer.addLongColumn(FieldQuery.FILE_INDEX);
        this.recordIndexes = writer.addLongColumn(FieldQuery.RECORD_INDEX);
        this.lines = writer.addLongColumn(FieldQuery.LINE);
        this.texts = writer.addTextColumn(FieldQuery.TEXT);
        this.isLines = schema.feed().format() == Feed.FileFormat.LINES;
        this.fieldSlots = createSlots(schema.feed(), isLines ? List.of() : schema.getColumns());
        this.metadataSlots = createSlots(schema.feed(), metadataColumns);
    }

    /** Returns the records of staging files, in their order. */
    public static FieldQuery buildQuery(List<StagedFile> files) {
        Map<String, FieldQuery.Field> fields = new HashMap<>();
        files.forEach(file -> fields.putAll(file.fields()));
        return new FieldQuery(
                buildScan(files.stream().map(StagedFile::path).toList()),
                fields,
                files.get(0).parsedValues(),
                List.of());
    }

    static String buildScan(List<Path> paths) {
        return "SELECT * FROM read_parquet(" + Sql.formatFileList(paths) + ", hive_partitioning = false)";
    }

    /** Appends the current record of {@code reader}, which must be well-formed. */
    public void append(int fileIndex, long recordIndex, RecordReader reader, Map<String, String> metadata) {
        int row = writer.getRowIndex();
        fileIndexes.setLong(row, fileIndex);
        recordIndexes.setLong(row, recordIndex);
        lines.setLong(row, reader.getLineNumber());
        FieldBuffer fields = reader.getFields();
        byte[] bytes = fields.getBytes();
        int rowBytes = 0;
        boolean isParsed = true;
        for (int index = 0; index < fieldSlots.length; index++) {
            if (!fields.isNull(index)) {
                isParsed &= fieldSlots[index].set(row, bytes, fields.getStart(index), fields.getEnd(index));
                rowBytes += Long.BYTES + fields.getEnd(index) - fields.getStart(index);
            }
        }
        for (Slot slot : metadataSlots) {
            String value = metadata.get(slot.column.metadata().orElseThrow());
            if (value != null) {
                byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
                slot.set(row, utf8, 0, utf8.length);
                rowBytes += Long.BYTES + utf8.length;
            }
        }
        if (isLines) {
            texts.setBytes(row, bytes, fields.getStart(0), fields.getEnd(0));
            rowBytes += fields.getEnd(0) - fields.getStart(0);
        } else if (!isParsed && keptTextCount < MAX_KEPT_TEXT_COUNT) {
            keptTextCount++;
            rowBytes += RejectWriter.setText(texts, row, reader.getText());
        }
        writer.endRow(rowBytes);
    }

    /** The file can be read once the stager is closed. */
    public StagedFile getStagedFile() {
        Map<String, FieldQuery.Field> fields = new HashMap<>();
        Map<String, String> parsedValues = new HashMap<>();
        for (Slot slot : ArrayUtils.addAll(fieldSlots, metadataSlots)) {
            String name = slot.texts.getSchema().getName();
            if (slot.hasText) {
                fields.put(slot.column.name(), FieldQuery.Field.ofText(name));
            }
            if (slot.parser != null) {
                parsedValues.put(slot.column.name(), name + PARSED_SUFFIX + "::" + slot.column.type());
            }
        }
        return new StagedFile(path, fields, parsedValues);
    }

    @Override
    public void close() {
        writer.close();
    }

    private Slot[] createSlots(Feed feed, List<FeedColumn> columns) {
        return columns.stream()
                .map(column -> new Slot(
                        writer,
                        FieldQuery.getFieldName(feed.columns().indexOf(column)),
                        column,
                        ValueParser.of(feed, column)))
                .toArray(Slot[]::new);
    }
}
