package dev.freshet.ingest.file;

import dev.freshet.runtime.ExponentialBackoff;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The files of one feed that could not be read for a transient cause, with exponential backoff. Not thread-safe. */
final class FileRetries {
    private static final ExponentialBackoff BACKOFF =
            new ExponentialBackoff(Duration.ofMillis(100), Duration.ofMinutes(10));

    /** After this many failures of one file, the feed is reported as failing. The retries go on. */
    private static final int FAULT_THRESHOLD = 3;

    /** {@code isRetryRequested} is set from a scan's request until the next attempt has failed. */
    private record Failure(int count, String cause, boolean isRetryRequested) {}

    private final Map<String, Failure> failures = new TreeMap<>();

    /** Records a failure, and returns the delay before the next attempt. */
    Duration recordFailure(String path, String cause) {
        int count = Optional.ofNullable(failures.get(path)).map(Failure::count).orElse(0);
        failures.put(path, new Failure(count + 1, cause, false));
        return BACKOFF.getDelay(count + 1);
    }

    /** Returns the paths to retry now. None counts as {@link #isBlocked} until that attempt has failed. */
    Set<String> requestRetries() {
        failures.replaceAll((path, failure) -> new Failure(failure.count(), failure.cause(), true));
        return failures.keySet();
    }

    void retainPaths(Predicate<String> isWaiting) {
        failures.keySet().removeIf(isWaiting.negate());
    }

    boolean isBlocked(String path) {
        Failure failure = failures.get(path);
        return failure != null && failure.count() >= FAULT_THRESHOLD && !failure.isRetryRequested();
    }

    /** Describes the first file that has reached {@link #FAULT_THRESHOLD}. */
    Optional<String> findFault() {
        return failures.entrySet().stream()
                .filter(entry -> entry.getValue().count() >= FAULT_THRESHOLD)
                .findFirst()
                .map(entry -> entry.getKey() + " cannot be loaded at present, and is retried. "
                        + entry.getValue().cause());
    }
}
