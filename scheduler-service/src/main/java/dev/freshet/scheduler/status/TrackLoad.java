package dev.freshet.scheduler.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;

/**
 * The load on the tracks.
 *
 * @param utilisation the ratio of the tracks' time that was used, over about five minutes
 * @param waiting the number of updates that wait for a track
 * @param backlogSeconds the estimated track time of those updates
 */
public record TrackLoad(
        @JsonProperty("workers") int workers,
        @JsonProperty("tracks") int tracks,
        @JsonProperty("busyTracks") int busyTracks,
        @JsonProperty("utilisation") double utilisation,
        @JsonProperty("waiting") int waiting,
        @JsonProperty("backlogSeconds") double backlogSeconds,
        @JsonProperty("longestWait") Duration longestWait) {
    public static final TrackLoad NONE = new TrackLoad(0, 0, 0, 0, 0, 0, Duration.ZERO);
}
