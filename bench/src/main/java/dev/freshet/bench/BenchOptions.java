package dev.freshet.bench;

import java.util.Map;

/** The {@code key=value} arguments of a run. */
public record BenchOptions(Map<String, String> values) {
    public long getLong(String key, long defaultValue) {
        return Long.parseLong(getString(key, Long.toString(defaultValue)));
    }

    public int getInt(String key, int defaultValue) {
        return Math.toIntExact(getLong(key, defaultValue));
    }

    public String getString(String key, String defaultValue) {
        return values.getOrDefault(key, defaultValue);
    }
}
