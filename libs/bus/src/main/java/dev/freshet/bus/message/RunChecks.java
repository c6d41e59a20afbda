package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.BusMessage;
import java.util.List;

/** Requests that the checks of these tables run now rather than at background priority. */
public record RunChecks(@JsonProperty("tableIds") List<String> tableIds) implements BusMessage {}
