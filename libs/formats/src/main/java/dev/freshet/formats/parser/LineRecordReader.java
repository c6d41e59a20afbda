package dev.freshet.formats.parser;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code format: lines}. Each record is one line, to which the engine applies the table's pattern. */
final class LineRecordReader implements RecordReader {
    private final DataLineReader dataLines;
    private final LineReader lines;
    private final FieldBuffer fields = new FieldBuffer();

    LineRecordReader(DataLineReader dataLines) {
        this.dataLines = dataLines;
        this.lines = dataLines.getLines();
    }

    @Override
    public boolean next() {
        while (dataLines.next()) {
            if (!dataLines.isComment()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public long getLineNumber() {
        return lines.getNumber();
    }

    @Override
    public @Nullable String getError() {
        return lines.getError();
    }

    @Override
    public FieldBuffer getFields() {
        fields.wrap(lines.getBytes());
        fields.add(lines.getStart(), lines.getEnd());
        return fields;
    }

    @Override
    public String getText() {
        return lines.getText();
    }

    @Override
    public List<String> getDrift() {
        return List.of();
    }

    @Override
    public ResumePoint getResumePoint() {
        return dataLines.getResumePoint("");
    }

    @Override
    public void close() {
        dataLines.close();
    }
}
