package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Requests that the leading scheduler update the stale ranges of these tables now, regardless of their refresh periods.
 */
public record RefreshNowRequest(@JsonProperty("tableIds") List<String> tableIds) implements ReportMessage {}
