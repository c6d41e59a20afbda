package dev.freshet.query.postgres;

import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Splits a client's bytes into messages. Its memory follows the bytes received, not the length that a message declares. */
final class FrontendDecoder {
    static final int MAX_UNAUTHENTICATED_LENGTH = 64 << 10;
    static final int MAX_LENGTH = 16 << 20;

    private Buffer pending = Buffer.buffer();
    private boolean isTyped;
    private volatile int maxLength = MAX_UNAUTHENTICATED_LENGTH;

    /** May be called from any thread. */
    void onAuthenticated() {
        maxLength = MAX_LENGTH;
    }

    boolean hasPendingBytes() {
        return pending.length() > 0;
    }

    /** Returns the messages that {@code received} completes. After an exception the stream cannot be decoded further. */
    List<FrontendMessage> decode(Buffer received) {
        pending.appendBuffer(received);
        List<FrontendMessage> messages = new ArrayList<>();
        int start = 0;
        for (int lengthIndex = isTyped ? 1 : 0;
                lengthIndex + Integer.BYTES <= pending.length();
                lengthIndex = isTyped ? start + 1 : start) {
            int length = pending.getInt(lengthIndex);
            if (length < (isTyped ? Integer.BYTES : 2 * Integer.BYTES) || length > maxLength) {
                throw new PostgresException(
                        PostgresException.PROTOCOL_VIOLATION,
                        "The message length " + length + " is invalid or exceeds the limit of " + maxLength
                                + " bytes. This port speaks the PostgreSQL protocol.");
            }
            if (lengthIndex + length > pending.length()) {
                break;
            }
            FrontendMessage message = new FrontendMessage(
                    isTyped ? (char) (pending.getByte(start) & 0xff) : FrontendMessage.UNTYPED,
                    ByteBuffer.wrap(pending.getBytes(lengthIndex + Integer.BYTES, lengthIndex + length)));
            messages.add(message);
            isTyped = isTyped
                    || (!message.isRequest(FrontendMessage.SSL_REQUEST)
                            && !message.isRequest(FrontendMessage.GSS_REQUEST));
            start = lengthIndex + length;
        }
        if (start > 0) {
            pending = Buffer.buffer(pending.getBytes(start, pending.length()));
        }
        return messages;
    }
}
