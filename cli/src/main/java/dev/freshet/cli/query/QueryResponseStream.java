package dev.freshet.cli.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The body of a query response. If the query fails after the response has begun, the body ends in an error trailer,
 * which this class extracts.
 */
final class QueryResponseStream extends FilterInputStream {
    private static final Pattern ERROR_TRAILER = Pattern.compile("\n\"INCOMPLETE ANSWER (\\w+): ([^\n]*)\n\\z");
    private static final int TAIL_BYTES = 8_192;

    private final byte[] tail = new byte[TAIL_BYTES];

    private QueryResponseStream(InputStream body) {
        super(body);
    }

    /** Reads a response. If it ends in an error trailer, throws that error. */
    static <T> T readResponse(InputStream body, ApiClient.BodyReader<T> reader) throws IOException {
        QueryResponseStream response = new QueryResponseStream(body);
        try {
            return reader.read(response);
        } catch (IOException exception) {
            if (exception instanceof JsonProcessingException) {
                response.readRemainder(exception);
            }
            Matcher cause = ERROR_TRAILER.matcher(new String(response.tail, StandardCharsets.UTF_8));
            if (!cause.find()) {
                throw exception;
            }
            throw new FreshetException(
                    ApiClient.parseErrorCode(cause.group(1)).orElse(ErrorCode.INTERNAL),
                    "The query failed after its response began, so the output is incomplete. " + cause.group(2),
                    exception);
        }
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        int kept = Math.min(count, TAIL_BYTES);
        if (kept > 0) {
            System.arraycopy(tail, kept, tail, 0, TAIL_BYTES - kept);
            System.arraycopy(buffer, offset + count - kept, tail, TAIL_BYTES - kept, kept);
        }
        return count;
    }

    /** The JSON parser stops at the start of the trailer. */
    private void readRemainder(IOException exception) {
        try {
            readNBytes(TAIL_BYTES);
        } catch (IOException e) {
            exception.addSuppressed(e);
        }
    }
}
