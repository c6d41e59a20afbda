package dev.freshet.scheduler.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.base.Ascii;
import java.nio.charset.StandardCharsets;

/** How an event is written as a request body. */
public enum WebhookFormat {
    CLOUDEVENTS("application/cloudevents+json; charset=utf-8"),
    SLACK("application/json; charset=utf-8");

    private static final int MAX_SLACK_DETAIL_LENGTH = 3_000;

    private final String contentType;

    WebhookFormat(String contentType) {
        this.contentType = contentType;
    }

    String getContentType() {
        return contentType;
    }

    /** {@code event} is a CloudEvent in structured mode. */
    byte[] encodeBody(JsonNode event) {
        JsonNode body =
                this == SLACK ? JsonNodeFactory.instance.objectNode().put("text", formatSlackText(event)) : event;
        return body.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static String formatSlackText(JsonNode event) {
        JsonNode data = event.path("data");
        String type = event.path("type").asText().substring(Webhook.TYPE_PREFIX.length());
        String subject = event.path("subject").asText();
        String title = switch (type) {
            case "alert.raised" ->
                ":rotating_light: *Raised: " + data.path("kind").asText() + "*";
            case "alert.cleared" ->
                ":white_check_mark: *Cleared: " + data.path("kind").asText() + "*";
            default -> "*" + type + "*";
        };
        String detail = switch (type) {
            case "file.loaded" ->
                data.path("path").asText() + ": " + data.path("rows").asText() + " rows";
            case "file.failed" ->
                data.path("path").asText() + ": " + data.path("error").asText();
            case "table.updated", "table.revised" ->
                "Version " + data.path("version").asText();
            default -> data.path("message").asText();
        };
        // Messages quote values from the data, which must not become mentions or links.
        String escaped = Ascii.truncate(detail, MAX_SLACK_DETAIL_LENGTH, "...")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
        return title + (subject.equals("*") ? "" : " on `" + subject + "`") + "\n" + escaped;
    }
}
