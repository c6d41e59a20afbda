package dev.freshet.scheduler.state;

import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** At most one deadline for each key, ordered by time. */
public final class KeyedTimers {
    record Timer(Instant deadline, String key) {}

    private final NavigableSet<Timer> byTime =
            new TreeSet<>(Comparator.comparing(Timer::deadline).thenComparing(Timer::key));
    private final Map<String, Timer> byKey = new HashMap<>();

    /** Replaces the key's deadline. {@link Times#END} removes it. */
    public void setDeadline(String key, Instant deadline) {
        Timer replaced = byKey.remove(key);
        if (replaced != null) {
            byTime.remove(replaced);
        }
        if (deadline.isBefore(Times.END)) {
            Timer timer = new Timer(deadline, key);
            byKey.put(key, timer);
            byTime.add(timer);
        }
    }

    public void setDeadlineIfEarlier(String key, Instant deadline) {
        Timer current = byKey.get(key);
        if (current == null || deadline.isBefore(current.deadline())) {
            setDeadline(key, deadline);
        }
    }

    /** Removes and returns the keys whose deadline has passed, earliest first. */
    public List<String> removeExpired(Instant now) {
        List<String> expiredKeys = new ArrayList<>();
        while (!getNextDeadline().isAfter(now)) {
            String key = byTime.first().key();
            setDeadline(key, Times.END);
            expiredKeys.add(key);
        }
        return expiredKeys;
    }

    public Instant getNextDeadline() {
        return byTime.isEmpty() ? Times.END : byTime.first().deadline();
    }
}
