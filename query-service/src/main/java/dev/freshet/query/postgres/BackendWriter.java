package dev.freshet.query.postgres;

import com.google.common.util.concurrent.Uninterruptibles;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Buffers messages to the client, and blocks while the client is behind. Not thread-safe. */
final class BackendWriter {
    private static final int FLUSH_THRESHOLD_BYTES = 32 << 10;
    private static final int MAX_WRITES_IN_FLIGHT = 8;

    private final NetSocket socket;
    private final Duration stallTimeout;
    private final Semaphore window = new Semaphore(MAX_WRITES_IN_FLIGHT);
    private volatile boolean hasFailed;
    private Buffer pending = Buffer.buffer();

    BackendWriter(NetSocket socket, Duration stallTimeout) {
        this.socket = socket;
        this.stallTimeout = stallTimeout;
    }

    void write(ByteBuffer messages) {
        pending.appendBytes(messages.array(), messages.arrayOffset() + messages.position(), messages.remaining());
        if (pending.length() >= FLUSH_THRESHOLD_BYTES) {
            flush();
        }
    }

    void write(MessageBuffer messages) {
        write(ByteBuffer.wrap(messages.toByteArray()));
    }

    /** Writes a message without a body. */
    void writeEmpty(char type) {
        write(new MessageBuffer().begin(type).end());
    }

    /** Throws {@link UncheckedIOException} if the connection is closed, or the client reads nothing for the stall timeout. */
    void flush() {
        if (hasFailed || !Uninterruptibles.tryAcquireUninterruptibly(window, stallTimeout)) {
            throw new UncheckedIOException(new IOException("The client does not read."));
        }
        socket.write(pending).onComplete(written -> {
            if (written.failed()) {
                hasFailed = true;
            }
            window.release();
        });
        pending = Buffer.buffer();
    }
}
