package dev.freshet.simulation;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** One machine's clock, whose offset from the reference clock may change at any time. */
final class SkewedClock implements InstantSource {
    private final InstantSource reference;
    private Duration offset;

    SkewedClock(InstantSource reference, Duration offset) {
        this.reference = reference;
        this.offset = offset;
    }

    void setOffset(Duration newOffset) {
        offset = newOffset;
    }

    @Override
    public Instant instant() {
        return reference.instant().plus(offset);
    }
}
