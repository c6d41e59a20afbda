package dev.freshet.ingest.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** The body of an upload. It reports a read failure or an oversized body as the client's error. */
final class UploadInputStream extends ProxyInputStream {
    private final long maxBytes;
    private long byteCount;

    UploadInputStream(InputStream body, long maxBytes) {
        super(body);
        this.maxBytes = maxBytes;
    }

    @Override
    protected void afterRead(int count) {
        byteCount += Math.max(0, count);
        if (byteCount > maxBytes) {
            throw new FreshetException(
                    ErrorCode.TOO_LARGE,
                    "The file has more than the " + maxBytes + " bytes that freshet.ingest.largest-upload allows.");
        }
    }

    @Override
    protected void handleIOException(IOException cause) {
        throw new FreshetException(
                ErrorCode.BAD_REQUEST,
                "The upload was interrupted after " + byteCount + " bytes, and no file was written.",
                cause);
    }
}
