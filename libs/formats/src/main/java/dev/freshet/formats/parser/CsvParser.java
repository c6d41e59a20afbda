package dev.freshet.formats.parser;

import java.nio.charset.StandardCharsets;

/**
 * Splits one CSV record into fields. Unlike a CSV library, it can return to the second line of a malformed record, so
 * that a stray quote costs one line and not the lines that it encloses. Not thread-safe.
 */
final class CsvParser {
    private static final int NONE = 0x100;

    enum Result {
        VALID,
        /** A quote is open at the end of the input. */
        INCOMPLETE,
        /** A quote is open at the size limit or at an unreadable line. */
        UNCLOSED_QUOTE,
        TEXT_AFTER_QUOTE
    }

    private final byte[] delimiter;
    private final int quote;
    private final int escape;
    private final FieldBuffer fields = new FieldBuffer();

    /** The current line, and the position in it. */
    private byte[] bytes = new byte[0];

    private int index;
    private int end;

    CsvParser(CsvDialect dialect) {
        this.delimiter = dialect.delimiter().getBytes(StandardCharsets.UTF_8);
        this.quote = dialect.quote().isEmpty() ? NONE : dialect.quote().charAt(0);
        this.escape = dialect.escape().isEmpty() ? NONE : dialect.escape().charAt(0);
    }

    /** If the record that was just parsed spans several lines, makes its first line the current one again. */
    static void rewindToFirstLine(LineReader lines) {
        if (lines.isMarked()) {
            lines.resetBeforeMark();
            lines.next();
        }
    }

    /** Parses the record that starts on the current line. If it reads further lines, it leaves the first one marked. */
    Result parse(LineReader lines) {
        loadLine(lines);
        if (delimiter.length == 1 && (splitPlainLine() || splitInPlace())) {
            return Result.VALID;
        }
        index = lines.getStart();
        fields.clear();
        while (true) {
            int start = fields.getAppendedSize();
            Result result = parseField(lines);
            if (result != Result.VALID) {
                return result;
            }
            fields.add(start, fields.getAppendedSize());
            if (index == end) {
                return Result.VALID;
            }
            index += delimiter.length;
        }
    }

    /** Whether the current line is certain to be a whole record, valid or not. */
    boolean isSingleLine(LineReader lines) {
        byte first = (byte) (quote == NONE ? '\n' : quote);
        return ByteScanner.indexOfEither(
                        lines.getBytes(),
                        lines.getStart(),
                        lines.getEnd(),
                        first,
                        escape == NONE ? first : (byte) escape)
                == lines.getEnd();
    }

    FieldBuffer getFields() {
        return fields;
    }

    boolean isBlank() {
        for (int i = 0; i < fields.getCount(); i++) {
            if (!ByteScanner.isBlank(fields.getBytes(), fields.getStart(i), fields.getEnd(i))) {
                return false;
            }
        }
        return true;
    }

    private void loadLine(LineReader lines) {
        bytes = lines.getBytes();
        index = lines.getStart();
        end = lines.getEnd();
    }

    /** The fastest path, for a line without any quote or escape. */
    private boolean splitPlainLine() {
        if (end > bytes.length - Long.BYTES) {
            return false;
        }
        byte[] line = bytes;
        int lineEnd = end;
        byte separator = delimiter[0];
        byte quoteByte = (byte) (quote == NONE ? '\n' : quote);
        byte escapeByte = (byte) (escape == NONE ? '\n' : escape);
        int start = index;
        fields.wrap(line);
        for (int wordStart = start; wordStart < lineEnd; wordStart += Long.BYTES) {
            long word = ByteScanner.readWord(line, wordStart);
            long withinLine = -1L >>> (Byte.SIZE * Math.max(0, wordStart + Long.BYTES - lineEnd));
            if (((ByteScanner.matchBytes(word, quoteByte) | ByteScanner.matchBytes(word, escapeByte)) & withinLine)
                    != 0) {
                return false;
            }
            for (long matches = ByteScanner.matchBytes(word, separator) & withinLine;
                    matches != 0;
                    matches &= matches - 1) {
                int stop = wordStart + (Long.numberOfTrailingZeros(matches) >>> 3);
                fields.add(start, stop);
                start = stop + 1;
            }
        }
        fields.add(start, lineEnd);
        return true;
    }

    /** Also copies nothing. It gives up on an escape, and on any quote but those around a whole field. */
    private boolean splitInPlace() {
        if (escape != NONE && ByteScanner.indexOfEither(bytes, index, end, (byte) escape, (byte) escape) < end) {
            return false;
        }
        byte separator = delimiter[0];
        byte special = quote == NONE ? separator : (byte) quote;
        fields.wrap(bytes);
        for (int start = index; ; ) {
            int stop = ByteScanner.indexOfEither(bytes, start, end, separator, special);
            if (stop == end || bytes[stop] == separator) {
                fields.add(start, stop);
            } else {
                int closing = ByteScanner.indexOfEither(bytes, stop + 1, end, special, special);
                if (stop > start || closing == end || (closing + 1 < end && bytes[closing + 1] != separator)) {
                    return false;
                }
                fields.add(start + 1, closing);
                stop = closing + 1;
            }
            if (stop == end) {
                return true;
            }
            start = stop + 1;
        }
    }

    private Result parseField(LineReader lines) {
        if (index + 1 < end && bytes[index] == ' ' && bytes[index + 1] == quote && delimiter[0] != ' ') {
            index++;
        }
        if (index < end && bytes[index] == quote) {
            index++;
            return parseQuotedField(lines);
        }
        if (escape == '\\'
                && index + 1 < end
                && bytes[index] == '\\'
                && bytes[index + 1] == 'N'
                && isFieldEnd(index + 2)) {
            index += 2;
            return Result.VALID;
        }
        while (!isFieldEnd(index)) {
            if (bytes[index] != escape) {
                int stop = ByteScanner.indexOfEither(
                        bytes, index + 1, end, delimiter[0], escape == NONE ? delimiter[0] : (byte) escape);
                fields.append(bytes, index, stop);
                index = stop;
            } else if (index + 1 < end || quote != NONE) {
                parseEscape();
            } else {
                // Without quoting, an escape at the end of a line is how a field holds a line break.
                Result result = continueOnNextLine(lines);
                if (result != Result.VALID) {
                    return result;
                }
            }
        }
        return Result.VALID;
    }

    private Result parseQuotedField(LineReader lines) {
        while (true) {
            int stop = ByteScanner.indexOfEither(
                    bytes, index, end, (byte) quote, (byte) (escape == NONE ? quote : escape));
            fields.append(bytes, index, stop);
            index = stop;
            if (index == end) {
                Result result = continueOnNextLine(lines);
                if (result != Result.VALID) {
                    return result;
                }
            } else if (bytes[index] == escape) {
                parseEscape();
            } else if (index + 1 < end && bytes[index + 1] == quote) {
                fields.append(bytes[index]);
                index += 2;
            } else {
                do {
                    index++;
                } while (!isFieldEnd(index) && bytes[index] == ' ');
                return isFieldEnd(index) ? Result.VALID : Result.TEXT_AFTER_QUOTE;
            }
        }
    }

    /** An escape character that starts no known sequence is literal. */
    private void parseEscape() {
        int following = index + 1 < end ? bytes[index + 1] : NONE + 1;
        int control = escape == '\\' ? "nrt".indexOf(following) : -1;
        if (control >= 0 || following == escape || following == quote || following == delimiter[0]) {
            fields.append(control >= 0 ? (byte) "\n\r\t".charAt(control) : (byte) following);
            index += 2;
        } else {
            fields.append(bytes[index++]);
        }
    }

    private Result continueOnNextLine(LineReader lines) {
        if (!lines.isMarked()) {
            lines.mark();
        }
        fields.append(bytes, end, end + lines.getTerminatorLength());
        if (lines.getMarkedBytes() > FileLimits.MAX_LINE_BYTES) {
            return Result.UNCLOSED_QUOTE;
        }
        if (!lines.next()) {
            return Result.INCOMPLETE;
        }
        loadLine(lines);
        return lines.getError() == null ? Result.VALID : Result.UNCLOSED_QUOTE;
    }

    private boolean isFieldEnd(int position) {
        return position == end
                || (bytes[position] == delimiter[0]
                        && (delimiter.length == 1 || ByteScanner.startsWith(bytes, position, end, delimiter)));
    }
}
