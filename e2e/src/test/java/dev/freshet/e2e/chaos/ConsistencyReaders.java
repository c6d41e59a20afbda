package dev.freshet.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ApiResponse;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Continuously queries every query replica for invariants that hold in every committed version of a table. */
final class ConsistencyReaders implements AutoCloseable {
    private static final String INVARIANTS_SQL =
            "SELECT (SELECT coalesce(sum(v), 0) = 0 AND count(*) % " + FeedWorkload.ROWS_PER_FILE
                    + " = 0 FROM polls), (SELECT count(*) = count(DISTINCT t) FROM hourly), (SELECT count(*) = count(DISTINCT t) FROM daily)";

    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
    private final List<String> violations = new CopyOnWriteArrayList<>();
    private final AtomicInteger responseCount = new AtomicInteger();

    ConsistencyReaders(List<ApiClient> apis) {
        for (ApiClient api : apis) {
            var unused = threads.scheduleWithFixedDelay(() -> checkInvariants(api), 0, 250, TimeUnit.MILLISECONDS);
        }
    }

    /** The rows of a query, or empty if the replica is down or responds with an error. */
    static Optional<String> tryQuery(ApiClient api, String sql) {
        try {
            ApiResponse reply = api.post("/v1/query", Map.of("sql", sql));
            return reply.status() == 200
                    ? Optional.of(reply.json().get("rows")).map(JsonNode::toString)
                    : Optional.empty();
        } catch (UncheckedIOException down) {
            return Optional.empty();
        }
    }

    void assertNoViolations() {
        assertThat(responseCount).hasPositiveValue();
        assertThat(violations).isEmpty();
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void checkInvariants(ApiClient api) {
        tryQuery(api, INVARIANTS_SQL).ifPresent(rows -> {
            responseCount.incrementAndGet();
            if (!rows.equals("[[true,true,true]]")) {
                violations.add(rows);
            }
        });
    }
}
