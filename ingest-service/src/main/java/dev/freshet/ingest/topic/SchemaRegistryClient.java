package dev.freshet.ingest.topic;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.kafka.KafkaCluster;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** Fetches Avro schemas by id from a registry with Confluent's HTTP API. Not thread-safe. */
final class SchemaRegistryClient {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_CACHED_SCHEMAS = 1_000;
    private static final int MAX_REFERENCE_COUNT = 200;
    private static final int SCHEMA_NOT_FOUND = 40403;

    /** An unknown id is looked up again after this long, so that a run of poison records costs one request. */
    private static final Duration UNKNOWN_ID_LIFETIME = Duration.ofSeconds(5);

    private final KafkaCluster.SchemaRegistryAddress address;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ObjectMapper json = new ObjectMapper();
    private final Cache<Integer, Schema> schemasById =
            Caffeine.newBuilder().maximumSize(MAX_CACHED_SCHEMAS).build();
    private final Cache<Integer, String> errorsById = Caffeine.newBuilder()
            .maximumSize(MAX_CACHED_SCHEMAS)
            .expireAfterWrite(UNKNOWN_ID_LIFETIME)
            .build();

    SchemaRegistryClient(KafkaCluster.SchemaRegistryAddress address) {
        this.address = address;
    }

    /** Throws {@code service_unavailable} unless the registry states that {@code id} is unknown or not Avro. */
    Schema getSchema(int id) throws PoisonRecordException {
        Schema schema = schemasById.getIfPresent(id);
        if (schema != null) {
            return schema;
        }
        String error = errorsById.getIfPresent(id);
        if (error != null) {
            throw new PoisonRecordException(error);
        }
        try {
            schema = parseSchema(
                    fetchDocument("schemas/ids/" + id),
                    new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false),
                    new HashSet<>());
        } catch (PoisonRecordException | AvroRuntimeException e) {
            String reason = "Cannot use schema id " + id + ": " + e.getMessage();
            errorsById.put(id, reason);
            throw new PoisonRecordException(reason);
        }
        schemasById.put(id, schema);
        return schema;
    }

    private Schema parseSchema(JsonNode document, Schema.Parser parser, Set<String> visitedPaths)
            throws PoisonRecordException {
        String type = document.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw new PoisonRecordException("its type is " + type + ", not AVRO.");
        }
        for (JsonNode reference : document.path("references")) {
            String path = "subjects/"
                    + URLEncoder.encode(reference.path("subject").asText(), StandardCharsets.UTF_8)
                            .replace("+", "%20") + "/versions/"
                    + reference.path("version").asInt();
            if (visitedPaths.size() >= MAX_REFERENCE_COUNT) {
                throw new PoisonRecordException("it has over " + MAX_REFERENCE_COUNT + " references.");
            }
            if (visitedPaths.add(path)) {
                parseSchema(fetchDocument(path), parser, visitedPaths);
            }
        }
        return parser.parse(document.path("schema").asText());
    }

    private JsonNode fetchDocument(String path) throws PoisonRecordException {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(address.url().toString().replaceFirst("/*$", "/") + path))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        address.credentials()
                .ifPresent(credentials -> request.header(
                        "Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(credentials.strip().getBytes(StandardCharsets.UTF_8))));
        CompletableFuture<HttpResponse<String>> exchange =
                client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
        try {
            HttpResponse<String> response = exchange.get(REQUEST_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            // A 404 without the registry's error code may come from a proxy or a wrong URL.
            if (response.statusCode() == 404 && response.body().contains(Integer.toString(SCHEMA_NOT_FOUND))) {
                throw new PoisonRecordException("the registry does not have it.");
            }
            if (response.statusCode() != 200) {
                throw createUnavailable("responded with HTTP status " + response.statusCode());
            }
            JsonNode document = json.readTree(response.body());
            if (!document.path("schema").isTextual()) {
                throw createUnavailable("responded without a schema");
            }
            return document;
        } catch (IOException e) {
            throw createUnavailable("responded with invalid JSON");
        } catch (ExecutionException | TimeoutException e) {
            throw createUnavailable("does not respond");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw createUnavailable("was not awaited");
        } finally {
            exchange.cancel(true);
        }
    }

    private FreshetException createUnavailable(String problem) {
        return new FreshetException(
                ErrorCode.SERVICE_UNAVAILABLE,
                "The schema registry at " + address.url().getHost() + " " + problem + ".");
    }
}
