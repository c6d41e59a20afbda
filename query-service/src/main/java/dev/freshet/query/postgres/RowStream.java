package dev.freshet.query.postgres;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.encoding.ResultEncoder;
import dev.freshet.query.execution.QueryCancellation;
import dev.freshet.query.execution.QueryQueue;
import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.QuerySpec;
import dev.freshet.query.execution.ReadSummary;
import dev.freshet.query.execution.ResultSink;
import dev.freshet.query.execution.SendWindow;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The encoded messages of one query, passed from its thread to the connection's. The query blocks when
 * {@code MAX_BUFFERED_CHUNKS} are unread, so a portal or cursor holds little memory. Each chunk holds whole messages.
 */
final class RowStream implements ResultSink {
    private static final int MAX_BUFFERED_CHUNKS = 16;
    private static final int HEADER_LENGTH = 1 + Integer.BYTES;

    /** An empty element ends the stream. */
    private final BlockingQueue<byte[]> chunks = new LinkedBlockingQueue<>();

    private final SendWindow window = new SendWindow(MAX_BUFFERED_CHUNKS);
    private final ResultEncoder encoder;
    private volatile boolean hasSent;
    private volatile Optional<QueryQueue.QueryHandle> handle = Optional.empty();
    private volatile Optional<Throwable> failure = Optional.empty();

    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private boolean hasEnded;
    private byte @Nullable [] header;

    private RowStream(ResultEncoder encoder) {
        this.encoder = encoder;
    }

    static RowStream start(QueryService queries, QuerySpec query, ResultEncoder encoder) {
        RowStream stream = new RowStream(encoder);
        QueryQueue.QueryHandle started = queries.submit(query, stream);
        stream.handle = Optional.of(started);
        started.onEnd(failure -> {
            stream.failure = failure;
            stream.chunks.add(new byte[0]);
        });
        return stream;
    }

    /** A stream of text columns that needs no query. */
    static RowStream ofText(List<String> names, List<List<String>> rows, FormatCodes formats) {
        MessageBuffer buffer = RowDescription.ofText(names).encode(formats, new MessageBuffer());
        for (List<String> row : rows) {
            buffer.begin('D').putShort(row.size());
            for (String value : row) {
                int start = buffer.beginField();
                buffer.putText(value).endField(start);
            }
            buffer.end();
        }
        RowStream stream = new RowStream(new DataRowEncoder(formats, ZoneOffset.UTC));
        stream.chunks.addAll(List.of(buffer.toByteArray(), new byte[0]));
        return stream;
    }

    static FrontendMessage wrapMessage(byte[] message) {
        return new FrontendMessage((char) message[0], ByteBuffer.wrap(message).position(HEADER_LENGTH));
    }

    @Override
    public ResultTarget open(ReadSummary summary, QueryCancellation cancellation) {
        return new ResultTarget(encoder, bytes -> {
            // The timeouts of the query and the connection limit this wait.
            window.acquire(cancellation, Optional.empty());
            hasSent = true;
            chunks.add(bytes);
        });
    }

    @Override
    public boolean hasSent() {
        return hasSent;
    }

    /** Returns the first message, which describes the others. It blocks until the query has produced it. */
    byte[] getHeader() {
        if (header == null) {
            MessageBuffer first = new MessageBuffer();
            copyNext(1, first::putRemaining);
            header = first.toByteArray();
        }
        return header;
    }

    /** Passes on at most {@code maxCount} messages after the header, and returns their count. Throws the query's failure. */
    long copyMessages(long maxCount, Consumer<ByteBuffer> out) {
        getHeader();
        return copyNext(maxCount, out);
    }

    /** Cancels the query if it still runs. May be called from any thread. */
    void cancel(String reason) {
        handle.ifPresent(query -> query.cancel(new FreshetException(ErrorCode.CANCELLED, reason)));
    }

    private long copyNext(long maxCount, Consumer<ByteBuffer> out) {
        long count = 0;
        while (count < maxCount && awaitMessage()) {
            int start = chunk.position();
            int end = start;
            for (; count < maxCount && end < chunk.limit(); count++) {
                end += 1 + chunk.getInt(end + 1);
            }
            chunk.position(end);
            out.accept(chunk.slice(start, end - start));
        }
        return count;
    }

    private boolean awaitMessage() {
        if (!chunk.hasRemaining() && !hasEnded) {
            chunk = ByteBuffer.wrap(Uninterruptibles.takeUninterruptibly(chunks));
            window.release();
            hasEnded = !chunk.hasRemaining();
        }
        if (hasEnded && failure.isPresent()) {
            throw PostgresException.from(failure.get());
        }
        return !hasEnded;
    }
}
