package dev.freshet.formats.parser;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Objects;

/** An error in one file. It fails that file and no other file of the batch. */
public final class BadFileException extends FreshetException {
    private static final long serialVersionUID = 1L;

    private final String recordError;

    public BadFileException(String message) {
        this(message, message);
    }

    private BadFileException(String message, String recordError) {
        super(ErrorCode.BAD_FILE, message);
        this.recordError = recordError;
    }

    private BadFileException(String message, IOException cause) {
        super(ErrorCode.BAD_FILE, message, cause);
        this.recordError = message;
    }

    /** Translates an error in opening, reading or decompressing a file. */
    public static BadFileException from(IOException cause) {
        if (cause instanceof FileSystemException) {
            return new BadFileException(
                    "Cannot open the file: " + cause.getClass().getSimpleName() + ".", cause);
        }
        String detail = Objects.requireNonNullElse(cause.getMessage(), "unexpected end of file")
                .replaceFirst(" (on|for) /.*", "");
        return new BadFileException("The file is truncated or corrupt (" + detail + "). Land it again.", cause);
    }

    static BadFileException ofTruncated(long lineNumber, String recordError) {
        return new BadFileException(
                "The file is truncated: it ends on line " + lineNumber + " with an incomplete record. " + recordError,
                recordError);
    }

    /** Returns the error without its reference to a file. */
    String getRecordError() {
        return recordError;
    }
}
