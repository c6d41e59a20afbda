package dev.freshet.service.wiring;

import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * The wall clock, except that after a backward step it runs at 90% speed until the wall clock has caught up. Retries,
 * settling and heartbeats use it, and would otherwise stall for the length of the step. Thread-safe.
 */
public final class SlewingClock implements InstantSource {
    /** A larger step is taken as the correction of a wrong clock, and is followed immediately. */
    static final Duration MAX_SLEWED_STEP = Duration.ofHours(1);

    private final InstantSource wallClock;
    private final LongSupplier nanoTime;
    private Instant syncedAt;
    private long syncedNanos;
    private Instant maxWallTime;

    SlewingClock(InstantSource wallClock, LongSupplier nanoTime) {
        this.wallClock = wallClock;
        this.nanoTime = nanoTime;
        this.syncedAt = wallClock.instant();
        this.maxWallTime = syncedAt;
        this.syncedNanos = nanoTime.getAsLong();
    }

    @Override
    public synchronized Instant instant() {
        Instant now = wallClock.instant();
        maxWallTime = Times.max(maxWallTime, now);
        long nanos = nanoTime.getAsLong();
        Instant slewedTime = syncedAt.plusNanos((nanos - syncedNanos) / 10 * 9);
        if (slewedTime.isAfter(now) && slewedTime.isBefore(now.plus(MAX_SLEWED_STEP))) {
            return slewedTime;
        }
        syncedAt = now;
        syncedNanos = nanos;
        return now;
    }

    /** How far the wall clock is behind the maximum time that it has shown. */
    public synchronized Duration getBackwardStep() {
        Instant now = wallClock.instant();
        maxWallTime = Times.max(maxWallTime, now);
        return Duration.between(now, maxWallTime);
    }
}
