package dev.freshet.query.execution;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** The entry point of every protocol: queues a query, runs it and records its outcome. Thread-safe. */
public final class QueryService {
    private final QueryQueue queue;
    private final QueryRunner runner;
    private final QueryLog log;
    private final MeterRegistry meters;
    private final Duration maxTimeout;

    public QueryService(QueryQueue queue, QueryRunner runner, QueryLog log, MeterRegistry meters, Duration maxTimeout) {
        this.queue = queue;
        this.runner = runner;
        this.log = log;
        this.meters = meters;
        this.maxTimeout = maxTimeout;
    }

    public Duration getMaxTimeout() {
        return maxTimeout;
    }

    /** Throws {@code too_many_requests} if the queue is full. */
    public QueryQueue.QueryHandle submit(QuerySpec query, ResultSink sink) {
        if (query.isDescribeOnly()) {
            return queue.submit(query.timeout(), cancellation -> runner.run(query, sink, cancellation, summary -> {}));
        }
        long startNanos = System.nanoTime();
        long id = log.recordStart(query, Instant.now());
        AtomicReference<Optional<Long>> rowsRead = new AtomicReference<>(Optional.empty());
        Consumer<Optional<Throwable>> recordEnd = failure -> {
            Duration duration = Duration.ofNanos(System.nanoTime() - startNanos);
            Optional<ErrorCode> error =
                    failure.map(cause -> cause instanceof FreshetException known ? known.code() : ErrorCode.INTERNAL);
            log.recordEnd(id, duration, Objects.requireNonNull(rowsRead.get()), error);
            meters.timer("freshet.query", "outcome", error.map(ErrorCode::code).orElse("ok"))
                    .record(duration);
        };
        try {
            QueryQueue.QueryHandle handle = queue.submit(
                    query.timeout(),
                    cancellation -> runner.run(
                            query,
                            sink,
                            cancellation,
                            summary -> rowsRead.set(summary.counts().map(ReadSummary.ReadCounts::rowsRead))));
            handle.onEnd(recordEnd);
            return handle;
        } catch (FreshetException e) {
            recordEnd.accept(Optional.of(e));
            throw e;
        }
    }
}
