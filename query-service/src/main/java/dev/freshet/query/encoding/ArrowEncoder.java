package dev.freshet.query.encoding;

import dev.freshet.engine.result.BoundQuery;
import dev.freshet.model.error.FreshetException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** An Arrow IPC stream.  */
public record ArrowEncoder() implements ResultEncoder {
    private static final int BATCH_ROWS = 32_768;
    private static final int CONTINUATION_MARKER = -1;

    @Override
    public void write(BoundQuery query, OutputStream out) {
        query.writeArrowStream(out, BATCH_ROWS);
    }

    /** The end-of-stream marker is optional, so only a truncated message makes the stream invalid. */
    @Override
    public byte[] createErrorMarker(FreshetException failure) {
        return ByteBuffer.allocate(2 * Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(CONTINUATION_MARKER)
                .putInt(Long.BYTES)
                .array();
    }
}
