package dev.freshet.query.execution;

import dev.freshet.query.encoding.ResultEncoder;
import java.util.function.Consumer;

/** The destination of a query's result. */
public interface ResultSink {
    /** {@code encoder} runs in the worker, and {@code chunks} receives its output on the query's thread. */
    record ResultTarget(ResultEncoder encoder, Consumer<byte[]> chunks) {}

    /** Begins a result. It is called again, for a retry, only if nothing was sent. */
    ResultTarget open(ReadSummary summary, QueryCancellation cancellation);

    /** Whether part of the result has left this sink. */
    boolean hasSent();
}
