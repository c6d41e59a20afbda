package dev.freshet.quality.anomaly;

import dev.freshet.checks.CheckResult;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Derives the id of the event that reports anomalies. Subscribers deduplicate by this id, so the hashed text is a wire
 * format: its words must not change when Java names do.
 */
final class AnomalyEventId {
    private AnomalyEventId() {}

    static String of(String tableId, List<Anomaly> anomalies) {
        return CheckResult.computeId(anomalies.stream()
                .map(AnomalyEventId::encodeAnomaly)
                .collect(Collectors.joining(", ", tableId + "[", "]")));
    }

    private static String encodeAnomaly(Anomaly anomaly) {
        String kind = switch (anomaly.kind()) {
            case MISSING_SLOTS -> "MISSING_SLOTS";
            case STOPPED_SOURCE -> "STOPPED_SOURCE";
            case REPEATED_ROWS -> "REPEATED_ROWS";
            case UNUSUAL_VOLUME -> "UNUSUAL_VOLUME";
            case DUPLICATED_FILE -> "DUPLICATED_FILE";
            case OVERDUE_FILE -> "OVERDUE_FILE";
        };
        return "Finding[kind=" + kind + ", source=" + anomaly.source() + ", range=["
                + encodeBound(anomaly.range().start()) + ", "
                + encodeBound(anomaly.range().end()) + "), detail="
                + anomaly.detail() + "]";
    }

    private static String encodeBound(Instant bound) {
        return Times.isLimit(bound) ? ".." : bound.toString();
    }
}
