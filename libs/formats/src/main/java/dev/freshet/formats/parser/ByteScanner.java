package dev.freshet.formats.parser;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Searches byte arrays eight bytes at a time. */
public final class ByteScanner {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private ByteScanner() {}

    /** Returns the index of the first {@code first} or {@code second} in a range, or {@code end}. */
    static int indexOfEither(byte[] bytes, int start, int end, byte first, byte second) {
        long firstMask = (first & 0xff) * LOW_BITS;
        long secondMask = (second & 0xff) * LOW_BITS;
        int index = start;
        for (; index < end && index <= bytes.length - Long.BYTES; index += Long.BYTES) {
            long word = (long) WORDS.get(bytes, index);
            long x = word ^ firstMask;
            long y = word ^ secondMask;
            // The lowest set bit marks the first zero byte of x or y.
            long matches = (((x - LOW_BITS) & ~x) | ((y - LOW_BITS) & ~y)) & HIGH_BITS;
            if (matches != 0) {
                return Math.min(end, index + (Long.numberOfTrailingZeros(matches) >>> 3));
            }
        }
        while (index < end && bytes[index] != first && bytes[index] != second) {
            index++;
        }
        return Math.min(index, end);
    }

    /** Reads eight bytes, of which the first is the least significant. */
    public static long readWord(byte[] bytes, int index) {
        return (long) WORDS.get(bytes, index);
    }

    /** Returns a word in which the high bit of each byte is set if that byte of {@code word} equals {@code value}. */
    static long matchBytes(long word, byte value) {
        long difference = word ^ ((value & 0xff) * LOW_BITS);
        return ~(((difference & ~HIGH_BITS) + ~HIGH_BITS) | difference) & HIGH_BITS;
    }

    /** Returns the index of the first byte in a range that is not ASCII, or {@code end}. */
    static int indexOfNonAscii(byte[] bytes, int start, int end) {
        int index = start;
        while (index <= end - Long.BYTES && ((long) WORDS.get(bytes, index) & HIGH_BITS) == 0) {
            index += Long.BYTES;
        }
        while (index < end && bytes[index] >= 0) {
            index++;
        }
        return index;
    }

    static boolean startsWith(byte[] bytes, int start, int end, byte[] prefix) {
        return end - start >= prefix.length
                && bytes[start] == prefix[0]
                && Arrays.equals(bytes, start, start + prefix.length, prefix, 0, prefix.length);
    }

    static boolean isBlank(byte[] bytes, int start, int end) {
        int index = start;
        while (index < end && (bytes[index] == ' ' || bytes[index] == '\t')) {
            index++;
        }
        return index == end;
    }

    static boolean isValidUtf8(byte[] bytes, int start, int end) {
        // Decoding replaces each invalid sequence, so only valid input encodes to the same bytes.
        String text = new String(bytes, start, end - start, StandardCharsets.UTF_8);
        if (text.indexOf('\ufffd') < 0) {
            return true;
        }
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        return Arrays.equals(bytes, start, end, encoded, 0, encoded.length);
    }
}
