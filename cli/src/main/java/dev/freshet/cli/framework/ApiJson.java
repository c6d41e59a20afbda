package dev.freshet.cli.framework;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.List;

/** The JSON mapping of requests and responses. Numbers keep all their digits. */
public final class ApiJson {
    public static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private ApiJson() {}

    /** Returns a string unquoted, null as the empty string, and any other value as JSON. */
    public static String toText(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText("");
    }

    public static List<String> toTexts(JsonNode list) {
        return list.valueStream().map(ApiJson::toText).toList();
    }
}
