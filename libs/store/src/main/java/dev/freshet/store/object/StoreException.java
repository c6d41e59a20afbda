package dev.freshet.store.object;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;

/** The store did not respond, or responded with an error. A write that throws this has an unknown outcome. */
public final class StoreException extends FreshetException {
    private static final long serialVersionUID = 1L;

    public StoreException(String action, Throwable cause) {
        super(
                FileErrors.isDiskFull(cause) ? ErrorCode.DISK_FULL : ErrorCode.STORE_UNAVAILABLE,
                "The object store failed to " + action + ": " + FileErrors.describeError(cause),
                cause);
    }
}
