package dev.freshet.formats.parser;

/**
 * A record boundary in a text file, at which a later read can continue without scanning what precedes it.
 *
 * @param offset in bytes of the decompressed file
 * @param lineCount the number of lines before {@code offset}, or {@link #UNKNOWN_LINE_COUNT}
 * @param parserState opaque to callers, and empty for most files
 */
public record ResumePoint(long offset, long lineCount, String parserState) {
    public static final long UNKNOWN_LINE_COUNT = -1;
    public static final ResumePoint START = new ResumePoint(0, 0, "");

    /** A point of which only the offset is known. Reading from it scans the preceding bytes once. */
    public static ResumePoint ofOffset(long offset) {
        return offset == 0 ? START : new ResumePoint(offset, UNKNOWN_LINE_COUNT, "");
    }
}
