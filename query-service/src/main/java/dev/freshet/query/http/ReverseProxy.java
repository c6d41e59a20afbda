package dev.freshet.query.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.access.AccessFilter;
import dev.freshet.service.http.ProblemMapper;
import dev.freshet.service.http.ProblemResponse;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.ext.web.RoutingContext;
import io.vertx.httpproxy.ProxyRequest;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Forwards the requests of other services, streaming in both directions with back-pressure. It has no credential of its
 * own: the caller's token is forwarded, and the upstream service checks the role.
 */
@Singleton
final class ReverseProxy {
    private static final System.Logger LOG = System.getLogger(ReverseProxy.class.getName());
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    /** High, because a request such as sync holds its connection for minutes. */
    private static final int MAX_CONNECTIONS_PER_SERVICE = 512;

    private final ForwardSettings settings;
    private final Vertx vertx;

    ReverseProxy(ForwardSettings settings, Vertx vertx) {
        this.settings = settings;
        this.vertx = vertx;
    }

    void install(@Observes Filters filters) {
        Map<UpstreamService, URI> addresses = new EnumMap<>(UpstreamService.class);
        Stream.of(UpstreamService.values())
                .forEach(service -> service.getAddress(settings).ifPresent(address -> addresses.put(service, address)));
        if (addresses.isEmpty()) {
            return;
        }
        HttpClient client = vertx.createHttpClient(
                new HttpClientOptions().setConnectTimeout((int) CONNECT_TIMEOUT.toMillis()),
                new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS_PER_SERVICE));
        filters.register(
                request -> UpstreamService.findOwner(request.request().method().name(), request.normalizedPath())
                        .filter(addresses::containsKey)
                        .ifPresentOrElse(
                                service -> forward(
                                        client, request, service, Objects.requireNonNull(addresses.get(service))),
                                request::next),
                AccessFilter.PRIORITY - 1);
    }

    private static void forward(HttpClient client, RoutingContext request, UpstreamService service, URI address) {
        try {
            AccessFilter.requireUser(request);
        } catch (FreshetException e) {
            ProblemMapper.of(e).send(request);
            return;
        }
        ProxyRequest proxied = ProxyRequest.reverseProxy(request.request());
        // These concern the client's connection to this process, which has handled them.
        proxied.headers().remove(HttpHeaders.ORIGIN).remove(HttpHeaders.EXPECT).remove("HTTP2-Settings");
        client.request(new RequestOptions()
                        .setAbsoluteURI(address.toString())
                        .setConnectTimeout(CONNECT_TIMEOUT.toMillis()))
                .compose(upstream -> {
                    // A truncated body must not look complete, and a client that disconnects cancels its request.
                    request.addEndHandler(ended -> {
                        if (ended.failed() || !request.request().isEnded()) {
                            upstream.reset();
                        }
                    });
                    return proxied.send(upstream);
                })
                .onSuccess(response -> {
                    response.headers().names().forEach(request.response().headers()::remove);
                    response.send();
                })
                .onFailure(failure -> {
                    LOG.log(System.Logger.Level.DEBUG, "Cannot forward a request to " + address + ".", failure);
                    ProblemResponse.of(
                                    ErrorCode.SERVICE_UNAVAILABLE,
                                    "The " + service.name().toLowerCase(Locale.ROOT) + " service does not respond.")
                            .send(request);
                });
    }
}
