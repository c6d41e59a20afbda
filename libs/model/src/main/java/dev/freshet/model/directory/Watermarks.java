package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The points in time and in the log that a table has passed.
 *
 * @param floor rows before it have expired
 * @param safeEdge no row before it should come or change any more
 * @param punctuation the latest promise of a feed that no earlier row will come
 * @param hasBacklog whether files wait that may hold old rows, which keeps the floor from moving
 * @param feedError why a feed cannot be listed or loaded
 * @param releasedVersion where checks can hold updates back, the version that readers and dependents see
 * @param fence objects begun before this version can no longer be committed, and earlier versions cannot be read
 * @param waitingSince the arrival time of the oldest file that a feed reports as waiting
 * @param notices the latest of each kind
 * @param erasure absent until rows are first erased
 */
public record Watermarks(
        @JsonProperty("floor") Instant floor,
        @JsonProperty("safeEdge") Optional<Instant> safeEdge,
        @JsonProperty("punctuation") Optional<Instant> punctuation,
        @JsonProperty("backlog") boolean hasBacklog,
        @JsonProperty("fault") Optional<String> feedError,
        @JsonProperty("released") Optional<Long> releasedVersion,
        @JsonProperty("fence") long fence,
        @JsonProperty(value = "expiry", defaultValue = "{}") ExpiryState expiry,
        @JsonProperty("waitingSince") Optional<Instant> waitingSince,

        @JsonProperty(value = "notices", defaultValue = "[]")
        List<Notice> notices,

        @JsonProperty("erasure") Optional<ErasureState> erasure) {
    static final Watermarks NONE = new Watermarks(
            Times.BEGINNING,
            Optional.empty(),
            Optional.empty(),
            false,
            Optional.empty(),
            Optional.empty(),
            0,
            ExpiryState.NONE,
            Optional.empty(),
            List.of(),
            Optional.empty());

    /** Format 1 has neither {@code expiry} nor {@code notices}. */
    public Watermarks {
        expiry = Objects.requireNonNullElse(expiry, ExpiryState.NONE);
        notices = Objects.requireNonNullElse(notices, List.of());
    }

    /** The time from which the table lacks no row because of expiry. */
    public Instant getCompleteFrom() {
        return Times.max(floor, expiry.incompleteBefore().orElse(floor));
    }

    Watermarks withFloor(Instant newValue, ExpiryState newExpiry) {
        return new Watermarks(
                newValue,
                safeEdge,
                punctuation,
                hasBacklog,
                feedError,
                releasedVersion,
                fence,
                newExpiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withSafeEdge(Optional<Instant> newValue) {
        return new Watermarks(
                floor,
                newValue,
                punctuation,
                hasBacklog,
                feedError,
                releasedVersion,
                fence,
                expiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withPunctuation(Optional<Instant> newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                newValue,
                hasBacklog,
                feedError,
                releasedVersion,
                fence,
                expiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withBacklog(boolean newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                newValue,
                feedError,
                releasedVersion,
                fence,
                expiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withFeedError(Optional<String> newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                hasBacklog,
                newValue,
                releasedVersion,
                fence,
                expiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withReleasedVersion(Optional<Long> newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                hasBacklog,
                feedError,
                newValue,
                fence,
                expiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withFence(long newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                hasBacklog,
                feedError,
                releasedVersion,
                newValue,
                expiry,
                waitingSince,
                notices,
                erasure);
    }

    Watermarks withWaitingSince(Optional<Instant> newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                hasBacklog,
                feedError,
                releasedVersion,
                fence,
                expiry,
                newValue,
                notices,
                erasure);
    }

    /** Replaces the notice of {@code kind}, or removes it if {@code notice} is empty. */
    Watermarks withNotice(String kind, Optional<Notice> notice) {
        List<Notice> newValue = Stream.concat(
                        notices.stream().filter(other -> !other.kind().equals(kind)), notice.stream())
                .toList();
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                hasBacklog,
                feedError,
                releasedVersion,
                fence,
                expiry,
                waitingSince,
                newValue,
                erasure);
    }

    public ErasureState getErasureState() {
        return erasure.orElse(ErasureState.NONE);
    }

    Watermarks withErasure(ErasureState newValue) {
        return new Watermarks(
                floor,
                safeEdge,
                punctuation,
                hasBacklog,
                feedError,
                releasedVersion,
                fence,
                expiry,
                waitingSince,
                notices,
                Optional.of(newValue));
    }
}
