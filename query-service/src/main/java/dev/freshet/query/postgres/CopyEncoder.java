package dev.freshet.query.postgres;

import dev.freshet.engine.result.BoundQuery;
import dev.freshet.engine.result.ResultRows;
import dev.freshet.query.encoding.ResultEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Collectors;

/** Encodes the result of {@code COPY .. TO STDOUT} as a CopyOutResponse and one CopyData message for each row. */
record CopyEncoder(CopyOptions options, ZoneId zone) implements ResultEncoder {
    private static final byte[] BINARY_SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(StandardCharsets.ISO_8859_1);
    private static final String CONTROL_CHARACTERS = "\b\f\n\r\t\013";
    private static final String CONTROL_ESCAPES = "bfnrtv";

    enum CopyFormat {
        TEXT,
        CSV,
        BINARY
    }

    record CopyOptions(CopyFormat format, boolean hasHeader, char delimiter, String nullText) implements Serializable {
        /** The CopyData messages that are not rows. */
        int countFramingMessages() {
            return format == CopyFormat.BINARY ? 2 : hasHeader ? 1 : 0;
        }
    }

    @Override
    public void write(BoundQuery query, OutputStream out) {
        boolean isBinary = options.format() == CopyFormat.BINARY;
        query.readRows((columns, rows) -> {
            RowDescription description = RowDescription.of(columns, query.sql());
            MessageBuffer buffer =
                    new MessageBuffer().begin('H').putByte(isBinary ? 1 : 0).putShort(columns.size());
            columns.forEach(column -> buffer.putShort(isBinary ? 1 : 0));
            buffer.end();
            if (isBinary) {
                buffer.begin('d').putBytes(BINARY_SIGNATURE).putInt(0).putInt(0).end();
            } else if (options.hasHeader()) {
                buffer.begin('d')
                        .putText(description.names().stream()
                                .map(this::escape)
                                .collect(Collectors.joining(String.valueOf(options.delimiter()), "", "\n")))
                        .end();
            }
            List<FieldWriter> fields =
                    FieldWriter.createAll(description, isBinary ? FormatCodes.BINARY : FormatCodes.TEXT, zone, buffer);
            while (rows.next()) {
                buffer.begin('d');
                if (isBinary) {
                    FieldWriter.copyRow(rows, fields, buffer);
                } else {
                    copyLine(rows, fields, buffer);
                }
                if (buffer.end().size() >= DataRowEncoder.BATCH_BYTES) {
                    buffer.drainTo(out);
                }
            }
            if (isBinary) {
                buffer.begin('d').putShort(-1).end();
            }
            buffer.drainTo(out);
        });
    }

    private void copyLine(ResultRows rows, List<FieldWriter> fields, MessageBuffer buffer) throws IOException {
        for (int column = 0; column < fields.size(); column++) {
            int start = buffer.size();
            buffer.putText(
                    fields.get(column).copyValue(rows, column) ? escape(buffer.removeText(start)) : options.nullText());
            buffer.putByte(column == fields.size() - 1 ? '\n' : options.delimiter());
        }
    }

    private String escape(String value) {
        if (options.format() == CopyFormat.CSV) {
            boolean needsQuotes = value.equals(options.nullText())
                    || value.equals("\\.")
                    || value.chars()
                            .anyMatch(
                                    each -> each == options.delimiter() || each == '"' || each == '\n' || each == '\r');
            return needsQuotes ? '"' + value.replace("\"", "\"\"") + '"' : value;
        }
        StringBuilder escaped = new StringBuilder(value.length());
        for (int i = 0; i < value.length(); i++) {
            char character = value.charAt(i);
            int control = CONTROL_CHARACTERS.indexOf(character);
            if (control >= 0 || character == '\\' || character == options.delimiter()) {
                escaped.append('\\');
            }
            escaped.append(control >= 0 ? CONTROL_ESCAPES.charAt(control) : character);
        }
        return escaped.toString();
    }
}
