package dev.freshet.query.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.bus.Event;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.service.settings.KafkaSettings;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestQuery;

/** The topic {@code freshet.events} as server-sent events. */
@Path("/v1/events")
@RolesAllowed("reader")
public class EventsResource {
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(15);

    /** A subscriber that lags by more events is disconnected, and can resume with Last-Event-ID. */
    private static final int MAX_UNSENT_EVENTS = 2000;

    /** A CloudEvent in its JSON form. */
    record StructuredCloudEvent(
            @JsonProperty("specversion") String specversion,
            @JsonProperty("id") String id,
            @JsonProperty("source") String source,
            @JsonProperty("type") String type,
            @JsonProperty("subject") String subject,
            @JsonProperty("time") Instant time,
            @JsonProperty("data") Object data) {}

    private final EventHub hub;
    private final String source;
    private final ObjectMapper json;

    EventsResource(EventHub hub, ObjectMapper json, KafkaSettings settings) {
        this.source = "/" + settings.prefix();
        this.hub = hub;
        this.json = json;
    }

    @GET
    @Operation(summary = "Streams events from now on, or from after Last-Event-ID")
    @APIResponse(
            responseCode = "200",
            description = "The stream",
            content = @Content(mediaType = MediaType.SERVER_SENT_EVENTS))
    public CompletionStage<Void> streamEvents(
            @RestQuery("table") Set<String> tables,
            @RestQuery("type") Set<String> types,
            @RestHeader("Last-Event-ID") Optional<String> lastEventId,
            @Context RoutingContext http) {
        requireKnownTypes(types);
        HttpServerResponse response = http.response();
        AtomicInteger unsentCount = new AtomicInteger();
        Consumer<String> send = text -> {
            if (unsentCount.incrementAndGet() > MAX_UNSENT_EVENTS) {
                response.reset();
            } else {
                response.write(text).onComplete(written -> unsentCount.decrementAndGet());
            }
        };
        Consumer<Event> subscriber = event -> {
            if ((tables.isEmpty() || tables.contains(event.table()))
                    && (types.isEmpty() || types.contains(event.type().getCloudEventType()))) {
                send.accept(formatEvent(event));
            }
        };
        hub.subscribe(
                lastEventId.map(EventsResource::decodeEventId),
                missed -> {
                    response.setChunked(true)
                            .putHeader(HttpHeaders.CONTENT_TYPE, MediaType.SERVER_SENT_EVENTS)
                            .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                            .putHeader("X-Accel-Buffering", "no");
                    send.accept("retry: 1000\n\n" + (missed ? "event: gap\ndata: {}\n\n" : ""));
                },
                subscriber);
        long heartbeat = http.vertx().setPeriodic(HEARTBEAT_INTERVAL.toMillis(), timer -> send.accept(":\n\n"));
        CompletableFuture<Void> closed = new CompletableFuture<>();
        http.addEndHandler(ended -> {
            hub.unsubscribe(subscriber);
            http.vertx().cancelTimer(heartbeat);
            closed.complete(null);
        });
        return closed;
    }

    /**
     * The id is URL-encoded, because it may contain a file path with characters that a line or a header cannot hold.
     */
    private String formatEvent(Event event) {
        String type = event.type().getCloudEventType();
        StructuredCloudEvent structured =
                new StructuredCloudEvent("1.0", event.id(), source, type, event.table(), event.time(), event.data());
        return "id: " + URLEncoder.encode(event.id(), StandardCharsets.UTF_8) + "\ndata: "
                + json.valueToTree(structured) + "\n\n";
    }

    private static String decodeEventId(String id) {
        try {
            return URLDecoder.decode(id, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "Last-Event-ID is not the id of an event.", e);
        }
    }

    private static void requireKnownTypes(Set<String> types) {
        List<String> known = Stream.of(Event.Type.values())
                .map(Event.Type::getCloudEventType)
                .toList();
        for (String type : types) {
            if (!known.contains(type)) {
                throw new FreshetException(
                        ErrorCode.BAD_REQUEST,
                        "There is no event type '" + type + "'." + SpellingSuggestions.formatSuggestion(type, known));
            }
        }
    }
}
