package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;

/**
 * One of possibly several responses to {@link ScanFeeds}.
 *
 * @param versions by table id, a version that includes every file that had landed
 * @param errors by table id, why a feed could not be listed or loaded
 */
public record FeedsScanned(
        @JsonProperty("id") String id,
        @JsonProperty("versions") Map<String, Long> versions,
        @JsonProperty("errors") Map<String, String> errors)
        implements ReportMessage {}
