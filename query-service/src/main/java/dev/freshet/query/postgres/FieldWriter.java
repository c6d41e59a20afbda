package dev.freshet.query.postgres;

import dev.freshet.engine.result.ResultRows;
import dev.freshet.engine.result.ValueSink;
import dev.freshet.query.dialect.PostgresType;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Appends the values of one column to a buffer, in the text or the binary format. */
final class FieldWriter implements ValueSink {
    private final PostgresType type;
    private final boolean isBinary;
    private final ZoneId zone;
    private final MessageBuffer out;
    private boolean wasNull;

    FieldWriter(PostgresType type, boolean isBinary, ZoneId zone, MessageBuffer out) {
        this.type = type;
        this.isBinary = isBinary;
        this.zone = zone;
        this.out = out;
    }

    /** Appends the value of the current row without a length. Returns false, and appends nothing, for NULL. */
    boolean copyValue(ResultRows rows, int column) throws IOException {
        wasNull = false;
        rows.read(column, this);
        return !wasNull;
    }

    @Override
    public void writeLong(long value) {
        if (isBinary) {
            writeObject(value);
        } else {
            out.putDigits(value);
        }
    }

    @Override
    public void writeDouble(double value) {
        writeObject(value);
    }

    @Override
    public void writeUtf8(byte[] utf8, int offset, int length) {
        out.putBytes(utf8, offset, length);
    }

    @Override
    public void writeTimestamp(long micros) {
        if (isBinary) {
            BinaryFormat.encodeTimestamp(micros, out);
        } else {
            out.putText(TextFormat.formatTimestamp(type, micros, zone));
        }
    }

    @Override
    public void writeObject(@Nullable Object value) {
        if (value == null) {
            wasNull = true;
        } else if (isBinary) {
            BinaryFormat.encode(type, value, out);
        } else {
            out.putText(TextFormat.format(type, value, zone));
        }
    }

    /** Appends the field count, and each value of the current row with its length. */
    static void copyRow(ResultRows rows, List<FieldWriter> fields, MessageBuffer out) throws IOException {
        out.putShort(fields.size());
        for (int column = 0; column < fields.size(); column++) {
            int start = out.beginField();
            if (fields.get(column).copyValue(rows, column)) {
                out.endField(start);
            } else {
                out.setNullField(start);
            }
        }
    }

    static List<FieldWriter> createAll(
            RowDescription description, FormatCodes formats, ZoneId zone, MessageBuffer out) {
        return IntStream.range(0, description.types().size())
                .mapToObj(i -> new FieldWriter(description.types().get(i).element(), formats.isBinary(i), zone, out))
                .toList();
    }
}
