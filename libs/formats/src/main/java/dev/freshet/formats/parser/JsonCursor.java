package dev.freshet.formats.parser;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;

/** A JSON parser that starts at an offset of a {@link TextBuffer}, and reports its position in offsets of that buffer. */
final class JsonCursor {
    static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .build();

    /** More than the parser reads ahead. */
    private static final int READ_AHEAD_BYTES = 16 << 10;

    private final TextBuffer buffer;
    private final long startOffset;
    private final long startLineNumber;
    private final JsonParser parser;
    private long readOffset;
    private boolean reachedEnd;

    JsonCursor(TextBuffer buffer, long startOffset, long startLineNumber) throws IOException {
        this.buffer = buffer;
        this.startOffset = startOffset;
        this.startLineNumber = startLineNumber;
        this.readOffset = startOffset;
        this.parser = FACTORY.createParser(new Source());
    }

    JsonParser getParser() {
        return parser;
    }

    TextBuffer getBuffer() {
        return buffer;
    }

    long getTokenOffset() {
        return startOffset + parser.currentTokenLocation().getByteOffset();
    }

    long getTokenLineNumber() {
        return startLineNumber + parser.currentTokenLocation().getLineNr() - 1;
    }

    long getOffset() {
        return startOffset + parser.currentLocation().getByteOffset();
    }

    long getLineNumber() {
        return startLineNumber + parser.currentLocation().getLineNr() - 1;
    }

    /** The buffer must retain the bytes from this offset on while the cursor is in use. */
    long getReadOffset() {
        return readOffset;
    }

    /** Whether the parser needed bytes past the end of the text. */
    boolean hasReachedEnd() {
        return reachedEnd;
    }

    void close() {
        IOUtils.closeQuietly(parser);
    }

    private final class Source extends InputStream {
        @Override
        public int read() throws IOException {
            byte[] single = new byte[1];
            return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
        }

        @Override
        public int read(byte[] target, int targetIndex, int length) throws IOException {
            if (readOffset - buffer.getRetainedOffset() > FileLimits.MAX_JSON_RECORD_BYTES + READ_AHEAD_BYTES) {
                throw new JsonParseException(
                        "The record exceeds the limit of " + (FileLimits.MAX_JSON_RECORD_BYTES >> 20) + " MiB");
            }
            reachedEnd = buffer.getByte(readOffset) < 0;
            if (reachedEnd) {
                return -1;
            }
            int count = (int) Math.min(length, buffer.getEndOffset() - readOffset);
            System.arraycopy(buffer.getBytes(), buffer.toIndex(readOffset), target, targetIndex, count);
            readOffset += count;
            return count;
        }
    }
}
