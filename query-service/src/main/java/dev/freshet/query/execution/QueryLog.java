package dev.freshet.query.execution;

import com.google.common.base.Ascii;
import com.google.common.collect.EvictingQueue;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.service.access.Roles;
import dev.freshet.service.access.User;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;

/** The running and the latest finished queries of this process, for {@code system.queries}. Thread-safe. */
public final class QueryLog {
    private static final int MAX_FINISHED_COUNT = 2000;
    private static final int MAX_TEXT_LENGTH = 4000;

    /** {@code duration} is empty while the query waits or runs. */
    public record QueryLogEntry(
            long id,
            String userName,
            QueryClient.ClientProtocol protocol,
            String sql,
            Instant startedAt,
            Optional<Duration> duration,
            Optional<Long> rowsRead,
            Optional<ErrorCode> error) {}

    private final Map<Long, QueryLogEntry> running = new LinkedHashMap<>();
    private final Queue<QueryLogEntry> finished = EvictingQueue.create(MAX_FINISHED_COUNT);
    private long lastId;

    synchronized long recordStart(QuerySpec query, Instant now) {
        running.put(
                ++lastId,
                new QueryLogEntry(
                        lastId,
                        query.client().user().name(),
                        query.client().protocol(),
                        Ascii.truncate(query.sql(), MAX_TEXT_LENGTH, "..."),
                        now,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()));
        return lastId;
    }

    synchronized void recordEnd(long id, Duration duration, Optional<Long> rowsRead, Optional<ErrorCode> error) {
        QueryLogEntry started = Objects.requireNonNull(running.remove(id));
        finished.add(new QueryLogEntry(
                id,
                started.userName(),
                started.protocol(),
                started.sql(),
                started.startedAt(),
                Optional.of(duration),
                rowsRead,
                error));
    }

    /** An admin sees every query, and other users their own. */
    public synchronized List<QueryLogEntry> listVisibleTo(User user) {
        return Stream.concat(finished.stream(), running.values().stream())
                .filter(entry -> user.hasRole(Roles.ADMIN) || entry.userName().equals(user.name()))
                .toList();
    }
}
