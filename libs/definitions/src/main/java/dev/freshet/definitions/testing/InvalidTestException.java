package dev.freshet.definitions.testing;

/** Ends a test that cannot run, with the line of its file that is the cause. */
final class InvalidTestException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int line;

    InvalidTestException(int line, String message) {
        super(message, null, false, false);
        this.line = line;
    }

    int getLine() {
        return line;
    }
}
