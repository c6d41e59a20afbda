package dev.freshet.cli.framework;

import dev.freshet.model.error.ErrorCode;

/** The exit codes of all commands. */
public final class ExitCode {
    public static final int OK = 0;

    /** The request was rejected, or the result is negative: invalid definitions, failing tables, differing rows. */
    public static final int FAILED = 1;

    public static final int USAGE = 2;

    /** The server is unreachable, or reported an internal error. */
    public static final int UNAVAILABLE = 3;

    public static final int TIMED_OUT = 4;

    private ExitCode() {}

    public static int of(ErrorCode code) {
        if (code == ErrorCode.STILL_BEHIND || code == ErrorCode.QUERY_TIMEOUT) {
            return TIMED_OUT;
        }
        return code.httpStatus() >= 500 || code == ErrorCode.TOO_MANY_REQUESTS ? UNAVAILABLE : FAILED;
    }
}
