package dev.freshet.query.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A service behind the reverse proxy, and the requests that it serves. */
enum UpstreamService {
    INGEST("\\w+ /v1/feeds(/.*)?"),
    SCHEDULER("\\w+ /v1/(?!definitions/diff)(sync|definitions|schedule|alerts)(/.*)?"
            + "|\\w+ /v1/tables/[^/]+/(rebuild|pause|resume)/?" + "|DELETE /v1/tables/[^/]+/?"),
    PROPAGATOR("\\w+ /v1/tables/[^/]+/(verify|erase)/?|\\w+ /v1/definitions/diff/?"),
    QUALITY("\\w+ /v1/quality(/.*)?");

    private final Pattern requestPattern;

    UpstreamService(String requestPattern) {
        this.requestPattern = Pattern.compile(requestPattern);
    }

    static Optional<UpstreamService> findOwner(String method, String path) {
        String requestLine = method + " " + path;
        return Stream.of(values())
                .filter(service -> service.requestPattern.matcher(requestLine).matches())
                .findFirst();
    }

    Optional<URI> getAddress(ForwardSettings settings) {
        Optional<URI> address = switch (this) {
            case INGEST -> settings.ingest();
            case SCHEDULER -> settings.scheduler();
            case PROPAGATOR -> settings.propagator();
            case QUALITY -> settings.quality();
        };
        if (address.isPresent() && !address.get().toString().matches("https?://[^/?#@]+/?")) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "FRESHET_FORWARD_" + name() + " must be an address such as http://host:8080.");
        }
        return address;
    }
}
