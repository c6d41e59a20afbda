package dev.freshet.query.http;

import dev.freshet.query.encoding.JsonEncoder;
import dev.freshet.query.execution.ReadSummary;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The members of a JSON result after its rows. The worker evaluates it, so that {@code elapsedMs} includes the rows. */
record ResponseTrailer(
        @Nullable String edge,
        Map<String, Long> versions,
        @Nullable Integer objectsRead,
        @Nullable Integer objectsTotal,
        long startEpochMillis)
        implements JsonEncoder.JsonTrailer {
    static ResponseTrailer of(ReadSummary summary, long startEpochMillis) {
        return new ResponseTrailer(
                summary.edge().map(Instant::toString).orElse(null),
                summary.versions(),
                summary.counts().map(ReadSummary.ReadCounts::objectsRead).orElse(null),
                summary.counts().map(ReadSummary.ReadCounts::objectsTotal).orElse(null),
                startEpochMillis);
    }

    @Override
    public Map<String, ?> getMembers() {
        Map<String, @Nullable Object> stats = new LinkedHashMap<>();
        stats.put("objectsRead", objectsRead);
        stats.put("objectsTotal", objectsTotal);
        stats.put("elapsedMs", Math.max(0, System.currentTimeMillis() - startEpochMillis));
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        members.put("edge", edge);
        members.put("versions", versions);
        members.put("stats", stats);
        return members;
    }
}
