package dev.freshet.query.postgres;

import com.google.common.util.concurrent.MoreExecutors;
import dev.freshet.model.time.Durations;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One client connection. The event loop decodes its messages, and a pooled thread handles them in order, so an idle
 * connection has no thread. Reading pauses while {@code MAX_QUEUED_BYTES} of messages are unhandled.
 */
final class PostgresConnection {
    private static final Duration AUTHENTICATION_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_QUEUED_BYTES = 1 << 20;

    /** Counted for each queued message in addition to its body. */
    private static final int MESSAGE_OVERHEAD_BYTES = 128;

    private final NetSocket socket;
    private final PostgresServer server;
    private final PostgresSettings settings;
    private final Executor executor;
    private final StartupHandler startup;
    private final FrontendDecoder decoder = new FrontendDecoder();
    private final AtomicInteger queuedBytes = new AtomicInteger();
    private volatile Optional<PostgresSession> session = Optional.empty();
    private volatile boolean isClosed;

    /** The {@link System#nanoTime} at which the connection is closed unless it has authenticated or sent a message. */
    private volatile OptionalLong deadlineNanos = OptionalLong.of(System.nanoTime() + AUTHENTICATION_TIMEOUT.toNanos());

    PostgresConnection(
            NetSocket socket, PostgresServer server, PostgresSettings settings, Executor pool, StartupHandler startup) {
        this.socket = socket;
        this.server = server;
        this.settings = settings;
        this.startup = startup;
        this.executor = MoreExecutors.newSequentialExecutor(pool);
    }

    void onBytes(Buffer received) {
        if (isClosed) {
            return;
        }
        try {
            List<FrontendMessage> messages = decoder.decode(received);
            for (FrontendMessage message : messages) {
                if (message.isRequest(FrontendMessage.SSL_REQUEST) || message.isRequest(FrontendMessage.GSS_REQUEST)) {
                    negotiateEncryption(message, messages.size() > 1 || decoder.hasPendingBytes());
                } else if (message.isRequest(FrontendMessage.CANCEL_REQUEST)) {
                    message.readInt();
                    server.cancel(message.readInt(), message.readInt());
                    close();
                } else {
                    enqueue(message);
                }
            }
        } catch (PostgresException e) {
            closeWithError(e);
        }
    }

    void onClosed() {
        isClosed = true;
        cancel("The client disconnected.");
        executor.execute(() -> session.ifPresent(PostgresSession::close));
    }

    void cancel(String reason) {
        session.ifPresent(active -> active.cancel(reason));
    }

    boolean hasSecret(int secret) {
        return startup.getSecret() == secret;
    }

    void closeIfExpired() {
        if (deadlineNanos.stream().anyMatch(deadline -> System.nanoTime() - deadline > 0)) {
            closeWithError(
                    session.isEmpty()
                            ? new PostgresException(
                                    PostgresException.QUERY_CANCELED,
                                    "Authentication did not finish within " + Durations.format(AUTHENTICATION_TIMEOUT)
                                            + ".")
                            : new PostgresException(
                                    PostgresException.IDLE_TRANSACTION_TIMEOUT,
                                    "The transaction was idle for longer than freshet.postgres.idle-transaction-timeout ("
                                            + Durations.format(settings.idleTransactionTimeout()) + ")."));
        }
    }

    private void negotiateEncryption(FrontendMessage request, boolean hasFollowingBytes) {
        // Otherwise bytes that a third party injected before the handshake would be handled as if they were encrypted.
        if (hasFollowingBytes || socket.isSsl()) {
            throw new PostgresException(
                    PostgresException.PROTOCOL_VIOLATION, "Unexpected data around an encryption request.");
        }
        boolean usesTls = request.isRequest(FrontendMessage.SSL_REQUEST)
                && settings.tlsCertificate().isPresent();
        socket.write(usesTls ? "S" : "N");
        if (usesTls) {
            socket.upgradeToSsl().onFailure(failure -> close());
        }
    }

    private void enqueue(FrontendMessage message) {
        int size = message.body().limit() + MESSAGE_OVERHEAD_BYTES;
        if (queuedBytes.addAndGet(size) > MAX_QUEUED_BYTES) {
            socket.pause();
        }
        io.vertx.core.Context eventLoop = Vertx.currentContext();
        executor.execute(() -> {
            handle(message);
            int previousBytes = queuedBytes.getAndAdd(-size);
            if (previousBytes > MAX_QUEUED_BYTES && previousBytes - size <= MAX_QUEUED_BYTES) {
                eventLoop.runOnContext(unused -> socket.resume());
            }
        });
    }

    private void handle(FrontendMessage message) {
        try {
            if (isClosed || message.type() == 'X') {
                close();
                return;
            }
            if (session.isPresent()) {
                deadlineNanos = OptionalLong.empty();
                session.get().handle(message);
            } else {
                session = startup.handle(message);
                session.ifPresent(started -> {
                    decoder.onAuthenticated();
                    started.sendReady();
                });
            }
            session.ifPresent(active -> deadlineNanos = active.isInTransaction()
                    ? OptionalLong.of(System.nanoTime()
                            + settings.idleTransactionTimeout().toNanos())
                    : OptionalLong.empty());
        } catch (UncheckedIOException e) {
            close();
        } catch (RuntimeException e) {
            closeWithError(PostgresException.from(e));
        }
    }

    private void closeWithError(PostgresException error) {
        if (!isClosed) {
            socket.write(Buffer.buffer(error.toMessage(true)));
        }
        close();
    }

    /** Frees the session at once, because the socket closes only after a stalled client has read what is pending. */
    private void close() {
        if (!isClosed) {
            onClosed();
            socket.close();
        }
    }
}
