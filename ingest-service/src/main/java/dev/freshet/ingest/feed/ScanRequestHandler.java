package dev.freshet.ingest.feed;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.bus.message.FeedsScanned;
import dev.freshet.bus.message.ScanFeeds;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Responds to {@link ScanFeeds}, once for each table as its scan ends. A repeated request scans no feed twice. */
public final class ScanRequestHandler {
    /** Much longer than the interval at which a request is repeated. */
    private static final Duration REQUEST_EXPIRY = Duration.ofMinutes(1);

    private final FeedSupervisor supervisor;
    private final Consumer<FeedsScanned> responses;
    private final Map<String, Map<String, CompletableFuture<Long>>> scansByRequestId = Caffeine.newBuilder()
            .expireAfterAccess(REQUEST_EXPIRY)
            .<String, Map<String, CompletableFuture<Long>>>build()
            .asMap();

    public ScanRequestHandler(FeedSupervisor supervisor, Consumer<FeedsScanned> responses) {
        this.supervisor = supervisor;
        this.responses = responses;
    }

    public synchronized void handleRequest(ScanFeeds request) {
        Map<String, CompletableFuture<Long>> scans =
                scansByRequestId.computeIfAbsent(request.id(), id -> new HashMap<>());
        scans.values().removeIf(CompletableFuture::isCancelled);
        scans.forEach((tableId, scan) -> {
            if (scan.isDone()) {
                respondWhenDone(request, tableId, scan);
            }
        });
        supervisor
                .scanFeeds(request.catalogVersion(), tableId -> !scans.containsKey(tableId))
                .forEach((tableId, scan) -> {
                    scans.put(tableId, scan);
                    respondWhenDone(request, tableId, scan);
                });
    }

    private void respondWhenDone(ScanFeeds request, String tableId, CompletableFuture<Long> scan) {
        Future<?> unused = scan.whenComplete((version, failure) -> {
            if (failure == null) {
                responses.accept(new FeedsScanned(request.id(), Map.of(tableId, version), Map.of()));
            } else if (!(failure instanceof CancellationException)) {
                responses.accept(new FeedsScanned(
                        request.id(), Map.of(), Map.of(tableId, String.valueOf(failure.getMessage()))));
            }
        });
    }
}
