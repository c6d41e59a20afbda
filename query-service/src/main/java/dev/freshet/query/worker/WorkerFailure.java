package dev.freshet.query.worker;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.OptionalInt;

/** An error of the engine in a worker. Its message may contain file paths, and its offset refers to the request's SQL. */
public final class WorkerFailure extends FreshetException {
    private static final long serialVersionUID = 1L;

    /** Negative if unknown. */
    private final int offset;

    private final boolean mayIndicateCorruption;

    WorkerFailure(ErrorCode code, String message, int offset, boolean mayIndicateCorruption) {
        super(code, message);
        this.offset = offset;
        this.mayIndicateCorruption = mayIndicateCorruption;
    }

    /** In bytes of UTF-8. */
    public OptionalInt getOffset() {
        return offset < 0 ? OptionalInt.empty() : OptionalInt.of(offset);
    }

    public boolean mayIndicateCorruption() {
        return mayIndicateCorruption;
    }
}
