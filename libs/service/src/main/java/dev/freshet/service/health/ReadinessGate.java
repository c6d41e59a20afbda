package dev.freshet.service.health;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a service keep its process from reporting ready. */
@Singleton
public final class ReadinessGate {
    private final Map<Object, String> reasons = new ConcurrentHashMap<>();

    /** A reason for not being ready. Releasing it twice is harmless. */
    public interface Hold {
        void release();
    }

    /**
     * Keeps the process unready until the hold is released. {@code reason} is shown to unauthenticated health requests.
     */
    public Hold acquireHold(String reason) {
        Object key = new Object();
        reasons.put(key, reason);
        return () -> reasons.remove(key);
    }

    public List<String> getReasons() {
        return reasons.values().stream().sorted().toList();
    }
}
