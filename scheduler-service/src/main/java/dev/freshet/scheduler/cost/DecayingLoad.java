package dev.freshet.scheduler.cost;

import java.time.Instant;

/** The number of tracks that some work keeps busy, as an exponential moving average over {@code WINDOW_SECONDS}. */
public final class DecayingLoad {
    private static final double WINDOW_SECONDS = 300;

    private double decayedSeconds;
    private double totalSeconds;
    private Instant updatedAt = Instant.EPOCH;

    public void addBusyTime(double busySeconds, Instant now) {
        decayedSeconds = getMeanTrackCount(now) * WINDOW_SECONDS + busySeconds;
        totalSeconds += busySeconds;
        updatedAt = now;
    }

    public double getMeanTrackCount(Instant now) {
        return decayedSeconds == 0
                ? 0
                : decayedSeconds
                        * Math.exp(-Math.max(0, Seconds.between(updatedAt, now)) / WINDOW_SECONDS)
                        / WINDOW_SECONDS;
    }

    /** The busy time since the scheduler started. */
    public double getTotalSeconds() {
        return totalSeconds;
    }
}
