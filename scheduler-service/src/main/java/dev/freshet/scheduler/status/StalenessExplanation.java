package dev.freshet.scheduler.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Why a table is stale, or that it is current.
 *
 * @param cause the table at which the wait begins: this one, or one upstream
 * @param behindSince the landing time of the oldest file that the table does not reflect
 * @param expectedWait the time until it is current; empty if that depends on an operator or a feed
 */
public record StalenessExplanation(
        @JsonProperty("table") String table,
        @JsonProperty("waitsOn") WaitsOn waitsOn,
        @JsonProperty("cause") String cause,
        @JsonProperty("reason") String reason,
        @JsonProperty("behindSince") Optional<Instant> behindSince,
        @JsonProperty("expectedWait") Optional<Duration> expectedWait) {

    public enum WaitsOn {
        NOTHING,
        FEED,
        SOURCE,
        QUEUE,
        UPDATE,
        REFRESH,
        SAFE_EDGE,
        CHECKS,
        RESUME,
        REPAIR
    }
}
