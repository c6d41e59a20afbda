package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;

/**
 * A propagator's heartbeat, also sent at startup and in response to a {@link WorkerStatusRequest}.
 *
 * @param worker unique to one run of a process
 * @param trackCount how many jobs it runs concurrently; 0 while it drains
 */
public record WorkerStatus(
        @JsonProperty("worker") String worker,
        @JsonProperty("tracks") int trackCount,
        @JsonProperty("runningJobs") List<String> runningJobIds)
        implements ReportMessage {
    public static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(1);
}
