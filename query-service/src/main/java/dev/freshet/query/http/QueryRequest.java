package dev.freshet.query.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.freshet.analyzer.request.QueryParameters;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.query.execution.Edge;
import dev.freshet.query.execution.QueryClient;
import dev.freshet.query.execution.QuerySpec;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.service.access.User;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/query}. */
public record QueryRequest(
        @Schema(required = true) @JsonProperty("sql") @Nullable
        String sql,

        @Schema(implementation = Object.class, description = "A list for ? and $1, or an object for $name")
        @JsonDeserialize(using = ExactNumberDeserializer.class)
        @JsonProperty("params")
        @Nullable
        JsonNode params,

        @Schema(
                implementation = String.class,
                enumeration = {"leading", "trailing", "safe"})
        @JsonProperty("edge")
        @Nullable
        Edge edge,

        @JsonProperty("asOf") @Nullable Instant asOf,

        @Schema(implementation = String.class, examples = "30s") @JsonProperty("timeout") @Nullable
        Duration timeout) {

    /** A request can set a timeout below {@code maxTimeout}, but not above it. */
    QuerySpec toQuery(Duration maxTimeout, SnapshotFactory snapshots, User user) {
        if (sql == null) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "The body needs 'sql'.");
        }
        return new QuerySpec(
                sql,
                parsed -> QueryParameters.of(parsed, Objects.requireNonNullElse(params, MissingNode.getInstance())),
                Objects.requireNonNullElse(edge, Edge.LEADING),
                () -> snapshots.create(Optional.ofNullable(asOf)),
                resolveTimeout(maxTimeout),
                QueryClient.overHttp(user),
                false);
    }

    private Duration resolveTimeout(Duration maxTimeout) {
        if (timeout != null && timeout.compareTo(maxTimeout) > 0) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, "'timeout' is past the limit of " + Durations.format(maxTimeout) + ".");
        }
        return timeout == null ? maxTimeout : timeout;
    }

    /** Reads a number with a fraction as a decimal, which keeps all of its digits. */
    public static final class ExactNumberDeserializer extends JsonDeserializer<JsonNode> {
        private static final ObjectMapper EXACT_MAPPER =
                new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

        @Override
        public JsonNode deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return EXACT_MAPPER.readTree(in);
        }
    }
}
