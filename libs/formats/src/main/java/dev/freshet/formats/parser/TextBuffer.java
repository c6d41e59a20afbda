package dev.freshet.formats.parser;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.IOUtils;

/**
 * A sliding window over a stream of UTF-8, addressed by offsets. It keeps the bytes from the offset last given to
 * {@link #retainFrom}, so that a parser can go back to the start of a record. Not thread-safe.
 */
final class TextBuffer implements AutoCloseable {
    private static final int MIN_CAPACITY = 4 << 10;
    private static final int DEFAULT_CAPACITY = 256 << 10;

    private final InputStream in;

    /** The size of a Java char in the source's encoding; 0 if the source is UTF-8. */
    private final int sourceCharBytes;

    private byte[] bytes;
    private int size;
    private long baseOffset;
    private long sourceBaseOffset;
    private long retainedOffset;
    private boolean exhausted;

    /** {@code in} was transcoded from {@code sourceCharset}, in which it starts at {@code startOffset}. */
    TextBuffer(InputStream in, Charset sourceCharset, long startOffset, long expectedBytes) {
        this.in = in;
        this.sourceCharBytes = sourceCharset.equals(StandardCharsets.UTF_8)
                ? 0
                : sourceCharset.name().startsWith("UTF-16") ? 2 : 1;
        this.bytes = new byte[(int) Math.min(DEFAULT_CAPACITY, MIN_CAPACITY + expectedBytes)];
        this.baseOffset = startOffset;
        this.sourceBaseOffset = startOffset;
        this.retainedOffset = startOffset;
    }

    /** Wraps bytes without copying them. */
    TextBuffer(byte[] content) {
        this.in = InputStream.nullInputStream();
        this.sourceCharBytes = 0;
        this.bytes = content;
        this.size = content.length;
        this.exhausted = true;
    }

    /** The array and the indexes in it are valid until the next {@link #fill}. */
    byte[] getBytes() {
        return bytes;
    }

    int toIndex(long offset) {
        return (int) (offset - baseOffset);
    }

    long getEndOffset() {
        return baseOffset + size;
    }

    long getRetainedOffset() {
        return retainedOffset;
    }

    boolean isTranscoded() {
        return sourceCharBytes > 0;
    }

    void retainFrom(long offset) {
        retainedOffset = offset;
    }

    /** Returns the unsigned byte at {@code offset}, or -1 past the end of the stream. */
    int getByte(long offset) {
        while (offset >= getEndOffset()) {
            if (!fill()) {
                return -1;
            }
        }
        return bytes[toIndex(offset)] & 0xff;
    }

    /** Reads more bytes. Returns false at the end of the stream. */
    boolean fill() {
        if (exhausted) {
            return false;
        }
        int retainedBytes = size - toIndex(retainedOffset);
        byte[] next = retainedBytes > bytes.length / 2 ? new byte[2 * bytes.length] : bytes;
        sourceBaseOffset = toSourceOffset(retainedOffset);
        System.arraycopy(bytes, toIndex(retainedOffset), next, 0, retainedBytes);
        bytes = next;
        baseOffset = retainedOffset;
        try {
            size = retainedBytes + in.readNBytes(bytes, retainedBytes, bytes.length - retainedBytes);
        } catch (IOException e) {
            throw BadFileException.from(e);
        }
        exhausted = size < bytes.length;
        return size > retainedBytes;
    }

    /** Reads to the end of the stream, where a decompressor verifies its checksum. */
    void discardRest() {
        do {
            retainFrom(getEndOffset());
        } while (fill());
    }

    /** Converts an offset within the window to the offset before transcoding. */
    long toSourceOffset(long offset) {
        return isTranscoded()
                ? sourceBaseOffset
                        + (long) sourceCharBytes
                                * new String(bytes, 0, toIndex(offset), StandardCharsets.UTF_8).length()
                : offset;
    }

    /** Decodes the start of a range, for the text of a reject. */
    String getExcerpt(long startOffset, long endOffset) {
        int length = (int) Math.min(endOffset - startOffset, 4L * FileLimits.MAX_REJECT_TEXT_LENGTH);
        return new String(bytes, toIndex(startOffset), length, StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(in);
    }
}
