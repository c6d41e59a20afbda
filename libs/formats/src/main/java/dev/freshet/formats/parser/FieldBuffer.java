package dev.freshet.formats.parser;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The fields of one record, as ranges of UTF-8 in one array. It is reused for the next record. */
public final class FieldBuffer {
    private static final int NULL = -1;

    private byte[] storage = new byte[256];
    private int storageSize;
    private byte[] bytes = storage;
    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private int count;

    public byte[] getBytes() {
        return bytes;
    }

    public boolean isNull(int index) {
        return starts[index] == NULL;
    }

    public int getStart(int index) {
        return starts[index];
    }

    public int getEnd(int index) {
        return ends[index];
    }

    int getCount() {
        return count;
    }

    String getText(int index) {
        return new String(bytes, starts[index], ends[index] - starts[index], StandardCharsets.UTF_8);
    }

    List<String> getTexts() {
        return IntStream.range(0, count).mapToObj(this::getText).toList();
    }

    /** Starts a record whose fields are ranges of {@code source}. */
    void wrap(byte[] source) {
        // Storing a reference costs a write barrier.
        if (bytes != source) {
            bytes = source;
        }
        count = 0;
    }

    /** Starts a record whose fields are ranges of the bytes that are appended from now on. */
    void clear() {
        wrap(storage);
        storageSize = 0;
    }

    void add(int start, int end) {
        if (count == starts.length) {
            grow();
        }
        set(count++, start, end);
    }

    void addNull() {
        add(NULL, NULL);
    }

    void set(int index, int start, int end) {
        starts[index] = start;
        ends[index] = end;
    }

    int getAppendedSize() {
        return storageSize;
    }

    void append(byte value) {
        reserve(1);
        storage[storageSize++] = value;
    }

    void append(byte[] source, int start, int end) {
        reserve(end - start);
        System.arraycopy(source, start, storage, storageSize, end - start);
        storageSize += end - start;
    }

    /** Appends the characters if all are ASCII. Otherwise appends nothing and returns false. */
    boolean appendAscii(char[] source, int start, int length) {
        reserve(length);
        int allBits = 0;
        for (int i = 0; i < length; i++) {
            allBits |= source[start + i];
            storage[storageSize + i] = (byte) source[start + i];
        }
        storageSize += allBits < 0x80 ? length : 0;
        return allBits < 0x80;
    }

    private void grow() {
        starts = Arrays.copyOf(starts, 2 * count);
        ends = Arrays.copyOf(ends, 2 * count);
    }

    private void reserve(int length) {
        if (storageSize + length > storage.length) {
            storage = Arrays.copyOf(storage, 2 * (storageSize + length));
            bytes = storage;
        }
    }
}
