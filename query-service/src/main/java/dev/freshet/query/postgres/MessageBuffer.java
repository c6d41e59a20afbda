package dev.freshet.query.postgres;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Builds backend messages: a type byte, a length and a body, in network byte order. Not thread-safe. */
final class MessageBuffer {
    private static final int MAX_LONG_LENGTH = Long.toString(Long.MIN_VALUE).length();

    private byte[] bytes = new byte[256];
    private int size;
    private int messageLengthIndex;

    MessageBuffer begin(char type) {
        putByte(type);
        messageLengthIndex = size;
        return putInt(0);
    }

    MessageBuffer end() {
        setInt(messageLengthIndex, size - messageLengthIndex);
        return this;
    }

    MessageBuffer putByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    MessageBuffer putShort(int value) {
        return putByte(value >> 8).putByte(value);
    }

    MessageBuffer putInt(int value) {
        reserve(Integer.BYTES);
        setInt(size, value);
        size += Integer.BYTES;
        return this;
    }

    MessageBuffer putLong(long value) {
        return putInt((int) (value >> 32)).putInt((int) value);
    }

    MessageBuffer putDigits(long value) {
        reserve(MAX_LONG_LENGTH);
        size = NumberOutput.outputLong(value, bytes, size);
        return this;
    }

    MessageBuffer putBytes(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
        return this;
    }

    MessageBuffer putBytes(byte[] source) {
        return putBytes(source, 0, source.length);
    }

    MessageBuffer putRemaining(ByteBuffer source) {
        return putBytes(source.array(), source.arrayOffset() + source.position(), source.remaining());
    }

    MessageBuffer putText(String text) {
        return putBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Appends a NUL-terminated string. A NUL inside it would end it early, and becomes a space. */
    MessageBuffer putString(String text) {
        return putText(text.replace('\0', ' ')).putByte(0);
    }

    /** Appends the length of a field, and returns the argument of {@link #endField}. */
    int beginField() {
        return putInt(0).size;
    }

    void endField(int start) {
        setInt(start - Integer.BYTES, size - start);
    }

    void setNullField(int start) {
        setInt(start - Integer.BYTES, -1);
    }

    /** Removes the bytes from index {@code start}, and returns them as text. */
    String removeText(int start) {
        String text = new String(bytes, start, size - start, StandardCharsets.UTF_8);
        size = start;
        return text;
    }

    int size() {
        return size;
    }

    byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    /** Writes the content and clears it. */
    void drainTo(OutputStream out) throws IOException {
        out.write(bytes, 0, size);
        size = 0;
    }

    private void setInt(int index, int value) {
        bytes[index] = (byte) (value >> 24);
        bytes[index + 1] = (byte) (value >> 16);
        bytes[index + 2] = (byte) (value >> 8);
        bytes[index + 3] = (byte) value;
    }

    private void reserve(int length) {
        if (size + length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + length));
        }
    }
}
