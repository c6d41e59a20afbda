package dev.freshet.engine;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Base64;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates the errors of the engine and its driver to {@link EngineException}. */
final class EngineErrors {
    private static final Pattern ERROR_KIND = Pattern.compile("([A-Za-z ]+?) Error: ");

    /** The engine's own errors are JSON, some after a prefix. The driver's are plain text. */
    private static final Pattern JSON_ERROR = Pattern.compile("\\{\"exception_type\".*", Pattern.DOTALL);

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Random, so that the SQL function {@code error} cannot imitate a callback's failure. */
    private static final String CALLBACK_MARKER = UUID.randomUUID().toString();

    private static final Pattern CALLBACK_ERROR = Pattern.compile(CALLBACK_MARKER + ":(\\w+):([\\w=-]*)");

    private EngineErrors() {}

    /** The engine keeps only the text of a callback's exception. {@link #translate} restores the code and message from this one's. */
    static RuntimeException wrapForCallback(FreshetException failure) {
        return new IllegalStateException(CALLBACK_MARKER + ":" + failure.code().name() + ":"
                + Base64.getUrlEncoder().encodeToString(failure.getMessage().getBytes(StandardCharsets.UTF_8)));
    }

    static EngineException translate(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        Matcher callback = CALLBACK_ERROR.matcher(message);
        if (callback.find()) {
            return new EngineException(
                    ErrorCode.valueOf(callback.group(1)),
                    new String(Base64.getUrlDecoder().decode(callback.group(2)), StandardCharsets.UTF_8),
                    null,
                    failure);
        }
        Matcher structured = JSON_ERROR.matcher(message);
        if (!structured.find()) {
            return new EngineException(classifyMessage(message), message, null, failure);
        }
        try {
            JsonNode error = JSON.readTree(structured.group());
            String text = error.path("exception_type").asText() + " Error: "
                    + error.path("exception_message").asText().strip();
            Integer offset = error.has("position") ? error.path("position").asInt() : null;
            return new EngineException(classifyMessage(text), text, offset, failure);
        } catch (JsonProcessingException e) {
            return new EngineException(classifyMessage(message), message, null, failure);
        }
    }

    private static ErrorCode classifyMessage(String message) {
        Matcher kind = ERROR_KIND.matcher(message);
        return switch (kind.lookingAt() ? kind.group(1) : "") {
            case "Parser", "Syntax", "Binder", "Catalog", "Not implemented" -> ErrorCode.INVALID_SQL;
            case "Permission" -> ErrorCode.SQL_NOT_ALLOWED;
            case "Out of Memory" -> ErrorCode.OUT_OF_MEMORY;
            case "INTERRUPT" -> ErrorCode.CANCELLED;
            case "IO" -> message.contains("No space left on device") ? ErrorCode.DISK_FULL : ErrorCode.INTERNAL;
            case "INTERNAL", "FATAL" -> ErrorCode.INTERNAL;
            default -> ErrorCode.SQL_FAILED;
        };
    }
}
