package dev.freshet.formats.staging;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** The values of one nullable column in one row group, in Parquet's PLAIN encoding. A row that is not set is NULL. */
final class ColumnBuffer {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** Copying two words, and later overwriting the surplus, is faster than a call that copies a short value exactly. */
    private static final int SHORT_VALUE_BYTES = 2 * Long.BYTES;

    private final SchemaElement schema;
    private byte[] values = new byte[1024];
    private int size;
    private int valueCount;

    /** The NULL rows before {@link #nextRow}. A value that follows another changes nothing here. */
    private final BitSet nullRows = new BitSet();

    private int nextRow;

    ColumnBuffer(SchemaElement schema) {
        this.schema = schema.setRepetition_type(FieldRepetitionType.OPTIONAL);
    }

    SchemaElement getSchema() {
        return schema;
    }

    /** Rows must be set in ascending order. */
    void setLong(int row, long value) {
        markPresent(row, Long.BYTES);
        LONGS.set(values, size, value);
        size += Long.BYTES;
    }

    void setBytes(int row, byte[] source, int start, int end) {
        markPresent(row, Integer.BYTES + SHORT_VALUE_BYTES + end - start);
        INTS.set(values, size, end - start);
        if (end - start <= SHORT_VALUE_BYTES && start <= source.length - SHORT_VALUE_BYTES) {
            LONGS.set(values, size + Integer.BYTES, (long) LONGS.get(source, start));
            LONGS.set(values, size + Integer.BYTES + Long.BYTES, (long) LONGS.get(source, start + Long.BYTES));
        } else {
            System.arraycopy(source, start, values, size + Integer.BYTES, end - start);
        }
        size += Integer.BYTES + end - start;
    }

    /** Returns the definition levels with their length prefix: one run of equal levels, or one bit-packed run. */
    ByteBuffer encodeLevels(int rowCount) {
        boolean isUniform = valueCount == 0 || valueCount == rowCount;
        int bitmapBytes = (rowCount + Byte.SIZE - 1) / Byte.SIZE;
        ByteBuffer levels = ByteBuffer.allocate(16 + (isUniform ? 0 : bitmapBytes))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0);
        int runHeader = isUniform ? rowCount << 1 : bitmapBytes << 1 | 1;
        for (; runHeader >= 0x80; runHeader >>>= 7) {
            levels.put((byte) (runHeader | 0x80));
        }
        levels.put((byte) runHeader);
        if (isUniform) {
            levels.put((byte) Math.min(1, valueCount));
        } else {
            BitSet presentRows = (BitSet) nullRows.clone();
            presentRows.flip(0, nextRow);
            levels.put(Arrays.copyOf(presentRows.toByteArray(), bitmapBytes));
        }
        return levels.putInt(0, levels.position() - Integer.BYTES).flip();
    }

    ByteBuffer getValues() {
        return ByteBuffer.wrap(values, 0, size);
    }

    void clear() {
        nullRows.clear();
        nextRow = 0;
        size = 0;
        valueCount = 0;
    }

    private void markPresent(int row, int length) {
        if (row != nextRow || size + length > values.length) {
            prepareSlowly(row, length);
        }
        nextRow = row + 1;
        valueCount++;
    }

    private void prepareSlowly(int row, int length) {
        nullRows.set(nextRow, row);
        if (size + length > values.length) {
            values = Arrays.copyOf(values, 2 * (size + length));
        }
    }
}
