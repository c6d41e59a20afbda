package dev.freshet.formats;

import dev.freshet.formats.parser.BadFileException;
import dev.freshet.formats.parser.InputSchema;
import dev.freshet.formats.parser.RecordReader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads text files again to find the text of rejected records, which must be requested in batch and file order. */
final class RecordTextFinder implements AutoCloseable {
    private final InputSchema schema;
    private @Nullable FeedFile slice;
    private @Nullable RecordReader reader;
    private long currentRecordIndex;

    RecordTextFinder(InputSchema schema) {
        this.schema = schema;
    }

    /** Returns the empty string if the file has changed since it was staged, as a live log may. */
    String findText(BatchFile file, long recordIndex, long line) {
        try {
            Map.Entry<Long, FeedFile> entry = file.findSlice(recordIndex);
            if (!entry.getValue().equals(slice)) {
                close();
                slice = entry.getValue();
                currentRecordIndex = entry.getKey() - 1;
                reader = slice.openReader(schema);
            }
            while (reader != null && currentRecordIndex < recordIndex && reader.next()) {
                currentRecordIndex++;
            }
            return reader != null && currentRecordIndex == recordIndex && reader.getLineNumber() == line
                    ? reader.getText()
                    : "";
        } catch (BadFileException e) {
            close();
            return "";
        }
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
