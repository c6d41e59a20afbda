package dev.freshet.model.time;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The half-open interval [start, end). It is never empty. */
public record TimeRange(
        @JsonProperty("start") Instant start,
        @JsonProperty("end") Instant end) {
    /** The whole time line, and the one partition of a table without a time column. */
    public static final TimeRange ALL = new TimeRange(Times.BEGINNING, Times.END);

    public TimeRange {
        if (!start.isBefore(end)) {
            throw new IllegalArgumentException("Empty time range from " + start + " to " + end);
        }
    }

    /** The closed interval [first, last]. */
    public static TimeRange closed(Instant first, Instant last) {
        return new TimeRange(first, last.plus(Times.TICK));
    }

    /** The last instant in the range, or the end of time if the range has no end. */
    public Instant getLastInstant() {
        return Times.minus(end, Times.TICK);
    }

    public Duration getLength() {
        return Duration.ofSeconds(
                end.getEpochSecond() - start.getEpochSecond(), end.getNano() - (long) start.getNano());
    }

    public boolean isBounded() {
        return !Times.isLimit(start) && !Times.isLimit(end);
    }

    public boolean contains(Instant time) {
        return !time.isBefore(start) && time.isBefore(end);
    }

    public boolean contains(TimeRange other) {
        return !other.start.isBefore(start) && !other.end.isAfter(end);
    }

    public boolean overlaps(TimeRange other) {
        return start.isBefore(other.end) && other.start.isBefore(end);
    }

    public Optional<TimeRange> intersect(TimeRange other) {
        return overlaps(other)
                ? Optional.of(new TimeRange(Times.max(start, other.start), Times.min(end, other.end)))
                : Optional.empty();
    }

    /** The smallest range that contains both. */
    public TimeRange span(TimeRange other) {
        return new TimeRange(Times.min(start, other.start), Times.max(end, other.end));
    }

    @Override
    public String toString() {
        return "[" + (Times.isLimit(start) ? ".." : start) + ", " + (Times.isLimit(end) ? ".." : end) + ")";
    }
}
