package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HashMap;
import java.util.Map;

/** The version of each source, by table id, that a range is known to reflect. */
public record SourceVector(@JsonProperty("versions") Map<String, Long> versions) {
    public static final SourceVector EMPTY = new SourceVector(Map.of());

    public SourceVector {
        versions = Map.copyOf(versions);
    }

    public long getVersion(String tableId) {
        return versions.getOrDefault(tableId, 0L);
    }

    /** Whether every entry is at least that of {@code other}. */
    public boolean covers(SourceVector other) {
        return other.versions.entrySet().stream().allMatch(entry -> getVersion(entry.getKey()) >= entry.getValue());
    }

    public SourceVector max(SourceVector other) {
        Map<String, Long> maxVersions = new HashMap<>(versions);
        other.versions.forEach((id, version) -> maxVersions.merge(id, version, Math::max));
        return new SourceVector(maxVersions);
    }
}
