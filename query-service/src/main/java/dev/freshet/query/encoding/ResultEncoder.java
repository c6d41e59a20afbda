package dev.freshet.query.encoding;

import dev.freshet.engine.result.BoundQuery;
import dev.freshet.model.error.FreshetException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Encodes the rows of a query in one format. It streams them, and blocks while the output does. */
public interface ResultEncoder extends Serializable {
    /** Returns an encoder that keeps its temporary files in {@code directory}, which the engine may write. */
    default ResultEncoder withScratchDirectory(Path directory) {
        return this;
    }

    /** After a failure it has written only complete rows and no terminator. It does not close {@code out}. */
    void write(BoundQuery query, OutputStream out);

    /**
     * Returns the bytes to append to a partial result so that it is malformed even if a proxy hides the connection
     * reset. In the text formats they are an unterminated string.
     */
    default byte[] createErrorMarker(FreshetException failure) {
        String cause = failure.getMessage().replaceAll("[\"\\\\\\s]+", " ");
        return ("\n\"INCOMPLETE ANSWER " + failure.code().code() + ": " + cause + "\n")
                .getBytes(StandardCharsets.UTF_8);
    }
}
