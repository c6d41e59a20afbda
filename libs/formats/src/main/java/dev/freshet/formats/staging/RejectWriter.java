package dev.freshet.formats.staging;

import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.parser.FileLimits;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Writes rejected records to a staging file. Not thread-safe. */
public final class RejectWriter implements AutoCloseable {
    public static final String FILE_ID = "file_id";

    private final StagingFileWriter writer;
    private final ColumnBuffer fileIndexes;
    private final ColumnBuffer fileIds;
    private final ColumnBuffer lines;
    private final ColumnBuffer reasons;
    private final ColumnBuffer texts;

    public RejectWriter(Path path) {
        this.writer = new StagingFileWriter(path);
        this.fileIndexes = writer.addLongColumn(FieldQuery.FILE_INDEX);
        this.fileIds = writer.addLongColumn(FILE_ID);
        this.lines = writer.addLongColumn("line");
        this.reasons = writer.addTextColumn("reason");
        this.texts = writer.addTextColumn("text");
    }

    /** Returns a query with {@link FieldQuery#FILE_INDEX}, {@link #FILE_ID}, {@code line}, {@code reason} and {@code text}. */
    public static String buildQuery(List<Path> paths) {
        return RecordStager.buildScan(paths);
    }

    /** Returns the number of bytes that were set. */
    static int setText(ColumnBuffer column, int row, String text) {
        byte[] utf8 = StringUtils.left(text, FileLimits.MAX_REJECT_TEXT_LENGTH).getBytes(StandardCharsets.UTF_8);
        column.setBytes(row, utf8, 0, utf8.length);
        return utf8.length;
    }

    public void append(int fileIndex, long fileId, long line, String reason, String text) {
        int row = writer.getRowIndex();
        fileIndexes.setLong(row, fileIndex);
        fileIds.setLong(row, fileId);
        lines.setLong(row, line);
        writer.endRow(setText(reasons, row, reason) + setText(texts, row, text));
    }

    @Override
    public void close() {
        writer.close();
    }
}
