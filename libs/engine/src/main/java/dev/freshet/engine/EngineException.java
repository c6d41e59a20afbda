package dev.freshet.engine;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.charset.StandardCharsets;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An error of the SQL engine. Its message may hold the paths of files that the statement read. */
public final class EngineException extends FreshetException {
    private static final long serialVersionUID = 1L;
    private static final Pattern READ_FAILURE = Pattern.compile(
            "^(IO|Invalid|INTERNAL) Error|(?i:parquet|magic bytes|TProtocol|decompress|corrupt|out of buffer)");

    private final @Nullable Integer offset;

    EngineException(ErrorCode code, String message, @Nullable Integer offset, @Nullable Throwable cause) {
        super(code, message, cause);
        this.offset = offset;
    }

    /** The position of the error in the statement, in bytes of UTF-8. */
    public OptionalInt getOffset() {
        return offset == null ? OptionalInt.empty() : OptionalInt.of(offset);
    }

    /** The same error, with its offset relative to the end of {@code prefix}, which the statement began with. */
    public EngineException withoutPrefix(String prefix) {
        int skipped = prefix.getBytes(StandardCharsets.UTF_8).length;
        return new EngineException(
                code(), getMessage(), offset == null || offset < skipped ? null : offset - skipped, getCause());
    }

    /** Whether a corrupt file could have caused it. */
    public boolean mayIndicateCorruption() {
        return code() != ErrorCode.INVALID_SQL
                && READ_FAILURE.matcher(getMessage()).find();
    }
}
