package dev.freshet.formats;

import java.time.Instant;
import java.util.Optional;

/** Rows before {@code earliest} and after {@code latest} are rejected. Such rows never fail a file. */
public record TimeLimits(Optional<Limit> earliest, Optional<Limit> latest) {
    public static final TimeLimits NONE = new TimeLimits(Optional.empty(), Optional.empty());

    /** {@code reason} is the message of each row beyond {@code time}. */
    public record Limit(Instant time, String reason) {}
}
