package dev.freshet.scheduler.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.freshet.bus.Event;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One validated endpoint. Requests are signed as the Standard Webhooks specification describes. */
final class Webhook {
    static final String TYPE_PREFIX = "dev.freshet.";

    private static final String BASE64_SECRET_PREFIX = "whsec_";
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    private final String name;
    private final URI url;
    private final Set<String> types;
    private final WebhookFormat format;
    private final Optional<byte[]> signingKey;

    /** Throws {@code bad_configuration} if a setting is invalid. Messages omit the URL, which may be a secret. */
    Webhook(String name, URI url, List<String> types, WebhookFormat format, Optional<String> secret) {
        this.name = name;
        this.url = url;
        this.format = format;
        if (url.getHost() == null
                || url.getUserInfo() != null
                || !String.valueOf(url.getScheme()).matches("https?")) {
            throw createSettingError("url", "must be an http or https URL with no user or password.");
        }
        this.types = types.stream()
                .map(String::strip)
                .map(type -> type.startsWith(TYPE_PREFIX) ? type : TYPE_PREFIX + type)
                .collect(Collectors.toSet());
        List<String> knownTypes = Stream.of(Event.Type.values())
                .map(Event.Type::getCloudEventType)
                .toList();
        for (String type : this.types) {
            if (!knownTypes.contains(type)) {
                throw createSettingError(
                        "types",
                        "has the unknown type '" + type + "'. The types are " + String.join(", ", knownTypes) + ".");
            }
        }
        this.signingKey = secret.map(String::strip).map(this::decodeSecret);
    }

    String getName() {
        return name;
    }

    boolean acceptsType(String type) {
        return types.contains(type);
    }

    /** {@code event} is a CloudEvent in structured mode. The header {@code webhook-id} is the same in every attempt. */
    HttpRequest createRequest(JsonNode event, Instant now) {
        byte[] body = format.encodeBody(event);
        String id = UUID.nameUUIDFromBytes(event.path("id").asText().getBytes(StandardCharsets.UTF_8))
                .toString();
        String timestamp = Long.toString(now.getEpochSecond());
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .timeout(REQUEST_TIMEOUT)
                .header("Content-Type", format.getContentType())
                .header("webhook-id", id)
                .header("webhook-timestamp", timestamp)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        if (signingKey.isPresent()) {
            byte[] signature = Hashing.hmacSha256(signingKey.get())
                    .newHasher()
                    .putString(id + "." + timestamp + ".", StandardCharsets.UTF_8)
                    .putBytes(body)
                    .hash()
                    .asBytes();
            request.header("webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature));
        }
        return request.build();
    }

    private byte[] decodeSecret(String secret) {
        byte[] key;
        try {
            key = secret.startsWith(BASE64_SECRET_PREFIX)
                    ? Base64.getDecoder().decode(secret.substring(BASE64_SECRET_PREFIX.length()))
                    : secret.getBytes(StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw createSettingError("secret", "starts with " + BASE64_SECRET_PREFIX + ", so the rest must be Base64.");
        }
        if (key.length == 0) {
            throw createSettingError("secret", "must not be empty.");
        }
        return key;
    }

    private FreshetException createSettingError(String setting, String requirement) {
        return new FreshetException(
                ErrorCode.BAD_CONFIGURATION, "freshet.webhooks." + name + "." + setting + " " + requirement);
    }
}
