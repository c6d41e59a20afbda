package dev.freshet.quality.anomaly;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Table;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A group of anomalies that differ only in their source.
 *
 * @param sources the first {@link #MAX_LISTED_SOURCES}; empty if the anomaly concerns the whole table
 */
public record AnomalyResponse(
        @JsonProperty("table") String table,
        @JsonProperty("kind") Anomaly.Kind kind,
        @JsonProperty("start") Instant start,
        @JsonProperty("end") Instant end,
        @JsonProperty("sources") List<String> sources,
        @JsonProperty("sourceCount") int sourceCount,
        @JsonProperty("detail") String detail) {
    private static final int MAX_LISTED_SOURCES = 10;

    /** Newest first. */
    public static List<AnomalyResponse> of(Table table, List<Anomaly> anomalies) {
        return anomalies.stream()
                .collect(Collectors.groupingBy(
                        anomaly -> new Anomaly(anomaly.kind(), "", anomaly.range(), anomaly.detail()),
                        LinkedHashMap::new,
                        Collectors.mapping(
                                Anomaly::source,
                                Collectors.filtering(source -> !source.isEmpty(), Collectors.toList()))))
                .entrySet()
                .stream()
                .map(group -> new AnomalyResponse(
                        table.name(),
                        group.getKey().kind(),
                        group.getKey().range().start(),
                        group.getKey().range().end(),
                        group.getValue().stream().limit(MAX_LISTED_SOURCES).toList(),
                        group.getValue().size(),
                        group.getKey().detail()))
                .sorted(Comparator.comparing(AnomalyResponse::start).reversed())
                .toList();
    }

    String formatMessage() {
        String suffix = sourceCount > sources.size() ? " and " + (sourceCount - sources.size()) + " more" : "";
        return detail + ", from " + start + " to " + end
                + (sources.isEmpty() ? "" : " (" + String.join("; ", sources) + suffix + ")");
    }

    /** As an example in a result. */
    Map<String, Object> toExample() {
        return new TreeMap<>(Map.of(
                "start",
                start.toString(),
                "end",
                end.toString(),
                "sources",
                sources,
                "sourceCount",
                sourceCount,
                "detail",
                detail));
    }
}
