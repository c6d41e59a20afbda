package dev.freshet.quality.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Semaphore;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** Limits the concurrent requests to the quality service, which block threads of the pool that all endpoints share. */
final class AdmissionFilter {
    private static final int MAX_CONCURRENT_REQUESTS = 32;

    private final Semaphore permits = new Semaphore(MAX_CONCURRENT_REQUESTS);

    @ServerRequestFilter
    void acquirePermit(RoutingContext http) {
        if (!http.normalizedPath().startsWith("/v1/quality/")) {
            return;
        }
        if (!permits.tryAcquire()) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    MAX_CONCURRENT_REQUESTS
                            + " quality requests are in progress, which is the limit; try again later.");
        }
        http.put(AdmissionFilter.class.getName(), permits);
    }

    /** Runs when the resource method has ended, also if the client disconnected before that. */
    @ServerResponseFilter
    void releasePermit(RoutingContext http) {
        if (http.remove(AdmissionFilter.class.getName()) != null) {
            permits.release();
        }
    }
}
