package dev.freshet.formats.parser;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the lines of a {@link TextBuffer}, which end in LF, CRLF or CR. NULs at the start of a line, which
 * truncation of an open log leaves, are skipped. Not thread-safe.
 */
final class LineReader {
    private static final int MAX_PEEK_BYTES = 2 * FileLimits.MAX_LINE_BYTES;
    private static final String TOO_LONG =
            "The line exceeds the limit of " + (FileLimits.MAX_LINE_BYTES >> 20) + " MiB.";
    private static final String INVALID_ENCODING =
            "The line is not valid in the file's encoding. If the file is in windows-1252, latin-1 or utf-16, set `csv.encoding`.";

    private final TextBuffer buffer;
    private final boolean growing;
    private long number;
    private long startOffset;
    private long endOffset;
    private long nextOffset;

    /** The bytes from the current line up to this offset are known to be ASCII. */
    private long asciiEndOffset;

    private long markedOffset = -1;
    private long markedNumber;
    private long heldBackSourceOffset = -1;
    private @Nullable String error;
    private @Nullable String excerpt;

    /**
     * Starts at the buffer's retained offset.
     *
     * @param growing whether the file is still being written, so that a last line without a terminator is held back
     */
    LineReader(TextBuffer buffer, long precedingLineCount, boolean growing) {
        this.buffer = buffer;
        this.growing = growing;
        this.number = precedingLineCount;
        this.nextOffset = buffer.getRetainedOffset();
    }

    /** Advances to the next line. Returns false if there is none. */
    boolean next() {
        if (heldBackSourceOffset >= 0 || !skipNuls()) {
            return false;
        }
        startOffset = nextOffset;
        excerpt = null;
        long sourceOffset = -1;
        long offset = startOffset;
        while (true) {
            int index = buffer.toIndex(offset);
            offset += ByteScanner.indexOfEither(
                            buffer.getBytes(), index, buffer.toIndex(buffer.getEndOffset()), (byte) '\n', (byte) '\r')
                    - index;
            if (excerpt == null && offset - startOffset > FileLimits.MAX_LINE_BYTES) {
                excerpt = buffer.getExcerpt(startOffset, offset);
                sourceOffset = buffer.toSourceOffset(startOffset);
            }
            if (offset < buffer.getEndOffset() || (excerpt != null && isMarked())) {
                break;
            }
            if (excerpt != null) {
                buffer.retainFrom(offset);
            }
            if (!buffer.fill()) {
                break;
            }
        }
        int terminator = buffer.getByte(offset);
        int following = terminator == '\r' ? buffer.getByte(offset + 1) : 0;
        if (growing && (terminator < 0 || following < 0)) {
            heldBackSourceOffset = excerpt == null ? buffer.toSourceOffset(startOffset) : sourceOffset;
            return false;
        }
        number++;
        endOffset = offset;
        nextOffset = offset + (terminator < 0 ? 0 : following == '\n' ? 2 : 1);
        error = excerpt != null ? TOO_LONG : isValidEncoding() ? null : INVALID_ENCODING;
        return true;
    }

    /** Returns the lines that follow, from the first that is not blank, without consuming any but blank ones. */
    List<Line> peekLines(int maxCount) {
        List<Line> head = new ArrayList<>();
        // A line that is too long cannot be read twice, so it is returned only here.
        while (next()) {
            if (error != null || !isBlank()) {
                head.add(new Line(number, getText(), Optional.ofNullable(error)));
                break;
            }
        }
        if (head.isEmpty() || excerpt != null) {
            return head;
        }
        mark();
        while (head.size() < maxCount && nextOffset - markedOffset < MAX_PEEK_BYTES && next() && excerpt == null) {
            head.add(new Line(number, getText(), Optional.ofNullable(error)));
        }
        resetBeforeMark();
        if (head.get(0).text().indexOf(0) >= 0) {
            throw new BadFileException(
                    "Line " + head.get(0).number()
                            + " contains NUL, so the file is binary, or is UTF-16 without a byte order mark. In that case, set `csv.encoding`.");
        }
        return head;
    }

    /** Keeps the current line and those that follow in the buffer, until {@link #unmark} or {@link #resetBeforeMark}. */
    void mark() {
        markedOffset = startOffset;
        markedNumber = number;
    }

    void unmark() {
        markedOffset = -1;
    }

    /** Makes the marked line the next one. */
    void resetBeforeMark() {
        nextOffset = markedOffset;
        number = markedNumber - 1;
        asciiEndOffset = 0;
        heldBackSourceOffset = -1;
        unmark();
    }

    /** Ends the reading before the marked line. */
    void holdBackFromMark() {
        resetBeforeMark();
        heldBackSourceOffset = buffer.toSourceOffset(nextOffset);
    }

    long getMarkedBytes() {
        return nextOffset - markedOffset;
    }

    /** Returns all of the text from the marked line to the end of the current one. */
    String getMarkedText() {
        return new String(
                getBytes(), buffer.toIndex(markedOffset), (int) (endOffset - markedOffset), StandardCharsets.UTF_8);
    }

    /** Whether {@link #peekLines} has consumed the only line that it returned, because that line is too long. */
    boolean hasConsumed(List<Line> head) {
        return !head.isEmpty() && head.get(0).number() <= number;
    }

    boolean isMarked() {
        return markedOffset >= 0;
    }

    boolean isGrowing() {
        return growing;
    }

    long getNumber() {
        return number;
    }

    /** Returns why the current line is unreadable, in which case its bytes must not be accessed. */
    @Nullable
    String getError() {
        return error;
    }

    byte[] getBytes() {
        return buffer.getBytes();
    }

    int getStart() {
        return buffer.toIndex(startOffset);
    }

    int getEnd() {
        return buffer.toIndex(endOffset);
    }

    int getTerminatorLength() {
        return (int) (nextOffset - endOffset);
    }

    boolean isBlank() {
        return ByteScanner.isBlank(getBytes(), getStart(), getEnd());
    }

    /** Returns the current line; only its start, if it is too long. */
    String getText() {
        return excerpt != null
                ? excerpt
                : new String(getBytes(), getStart(), getEnd() - getStart(), StandardCharsets.UTF_8);
    }

    long getNextOffset() {
        return nextOffset;
    }

    /** Returns the point after the last line that was read. */
    ResumePoint getResumePoint(String parserState) {
        return new ResumePoint(
                heldBackSourceOffset >= 0 ? heldBackSourceOffset : buffer.toSourceOffset(nextOffset),
                number,
                parserState);
    }

    private boolean skipNuls() {
        while (true) {
            if (!isMarked()) {
                buffer.retainFrom(nextOffset);
            }
            int first = buffer.getByte(nextOffset);
            if (first != 0 || (isMarked() && getMarkedBytes() > MAX_PEEK_BYTES)) {
                return first >= 0;
            }
            nextOffset++;
        }
    }

    private boolean isValidEncoding() {
        if (endOffset > asciiEndOffset) {
            int index = ByteScanner.indexOfNonAscii(getBytes(), getStart(), buffer.toIndex(buffer.getEndOffset()));
            asciiEndOffset = startOffset + index - getStart();
        }
        if (endOffset <= asciiEndOffset) {
            return true;
        }
        // Transcoding writes U+FFFD for an invalid sequence.
        return buffer.isTranscoded()
                ? getText().indexOf('\ufffd') < 0
                : ByteScanner.isValidUtf8(getBytes(), getStart(), getEnd());
    }
}
