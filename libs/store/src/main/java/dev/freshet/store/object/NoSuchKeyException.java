package dev.freshet.store.object;

import java.io.IOException;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * Thrown for a GET of a missing key. Most reads are probes for the end of a log, and
 * the MinIO client would build an XML mapper for each error response, at several times the cost of the request.
 */
final class NoSuchKeyException extends IOException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_PEEK_BYTES = 1024;

    private NoSuchKeyException() {}

    /** Whether a call failed for this reason. The client wraps it. */
    static boolean isCauseOf(Exception failure) {
        return failure.getCause() instanceof NoSuchKeyException;
    }

    static Response intercept(Interceptor.Chain chain) throws IOException {
        Response response = chain.proceed(chain.request());
        if (response.code() == 404
                && chain.request().method().equals("GET")
                && response.peekBody(MAX_PEEK_BYTES).string().contains("<Code>NoSuchKey</Code>")) {
            response.close();
            throw new NoSuchKeyException();
        }
        return response;
    }
}
