package dev.freshet.engine.result;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;

/** One column of an Arrow batch, copied to arrays in bulk: Arrow's own getters check bounds and ownership each time. */
final class BatchColumn {
    private interface ValueReader {
        void read(int row, ValueSink sink) throws IOException;
    }

    private final Function<FieldVector, ValueReader> copier;
    private ValueReader values = (row, sink) -> sink.writeObject(null);

    /** A bit for each row, which is clear for NULL. */
    private byte[] validityBitmap = {};

    private BatchColumn(Function<FieldVector, ValueReader> copier) {
        this.copier = copier;
    }

    /** Returns empty for a type whose Arrow values differ from the driver's. */
    static Optional<BatchColumn> of(String type) {
        Function<FieldVector, ValueReader> copier =
                switch (type.startsWith("DECIMAL(") && type.endsWith(")") ? "DECIMAL" : type) {
                    case "BIGINT" -> BatchColumn::copyBigints;
                    case "INTEGER" -> BatchColumn::copyIntegers;
                    case "DOUBLE" -> BatchColumn::copyDoubles;
                    case "VARCHAR" -> BatchColumn::copyTexts;
                    case "DATE" -> BatchColumn::copyDates;
                    case "BOOLEAN", "TINYINT", "SMALLINT", "HUGEINT", "DECIMAL", "FLOAT" -> BatchColumn::readObjects;
                    default -> DriverRows.TIMESTAMP_TYPES.contains(type) ? BatchColumn::copyTimestamps : null;
                };
        return Optional.ofNullable(copier).map(BatchColumn::new);
    }

    void load(FieldVector vector) {
        validityBitmap = toByteArray(vector.getValidityBuffer(), (vector.getValueCount() + 7) / 8);
        values = copier.apply(vector);
    }

    void read(int row, ValueSink sink) throws IOException {
        if ((validityBitmap[row >> 3] & (1 << (row & 7))) == 0) {
            sink.writeObject(null);
        } else {
            values.read(row, sink);
        }
    }

    private static ValueReader copyBigints(FieldVector vector) {
        long[] numbers = toLongArray(vector);
        return (row, sink) -> sink.writeLong(numbers[row]);
    }

    private static ValueReader copyIntegers(FieldVector vector) {
        int[] numbers = toIntArray(vector.getDataBuffer(), vector.getValueCount());
        return (row, sink) -> sink.writeLong(numbers[row]);
    }

    private static ValueReader copyDoubles(FieldVector vector) {
        long[] bits = toLongArray(vector);
        return (row, sink) -> sink.writeDouble(Double.longBitsToDouble(bits[row]));
    }

    private static ValueReader copyTexts(FieldVector vector) {
        int[] starts = toIntArray(vector.getOffsetBuffer(), vector.getValueCount() + 1);
        byte[] utf8 = toByteArray(vector.getDataBuffer(), starts[starts.length - 1]);
        return (row, sink) -> sink.writeUtf8(utf8, starts[row], starts[row + 1] - starts[row]);
    }

    private static ValueReader copyDates(FieldVector vector) {
        int[] days = toIntArray(vector.getDataBuffer(), vector.getValueCount());
        return (row, sink) -> sink.writeObject(LocalDate.ofEpochDay(days[row]));
    }

    private static ValueReader copyTimestamps(FieldVector vector) {
        long[] micros = toLongArray(vector);

        return (row, sink) -> sink.writeTimestamp(micros[row]);
    }

    private static ValueReader readObjects(FieldVector vector) {
        return (row, sink) -> sink.writeObject(vector.getObject(row));
    }

    private static long[] toLongArray(FieldVector vector) {
        long[] copy = new long[vector.getValueCount()];
        toByteBuffer(vector.getDataBuffer(), copy.length * Long.BYTES)
                .asLongBuffer()
                .get(copy);
        return copy;
    }

    private static int[] toIntArray(ArrowBuf buffer, int count) {
        int[] copy = new int[count];
        toByteBuffer(buffer, count * Integer.BYTES).asIntBuffer().get(copy);
        return copy;
    }

    private static byte[] toByteArray(ArrowBuf buffer, int count) {
        byte[] copy = new byte[count];
        buffer.getBytes(0, copy);
        return copy;
    }

    private static ByteBuffer toByteBuffer(ArrowBuf buffer, int bytes) {
        return buffer.nioBuffer(0, bytes).order(ByteOrder.nativeOrder());
    }
}
