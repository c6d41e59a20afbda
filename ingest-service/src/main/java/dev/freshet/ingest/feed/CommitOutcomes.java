package dev.freshet.ingest.feed;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.log.CommitOutcome;

/** Ingest derives each load from the newest directory, so a commit with an unknown outcome is safe to retry. */
public final class CommitOutcomes {
    private CommitOutcomes() {}

    /** Returns {@code outcome}, or throws {@code store_unavailable} if it is unknown. */
    public static CommitOutcome requireKnown(CommitOutcome outcome) {
        if (outcome instanceof CommitOutcome.Unknown unknown) {
            throw new FreshetException(ErrorCode.STORE_UNAVAILABLE, unknown.reason());
        }
        return outcome;
    }
}
