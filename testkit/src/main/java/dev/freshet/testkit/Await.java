package dev.freshet.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for a condition. The timeout only ends a failed test, so it is long. */
public final class Await {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private Await() {}

    public static void until(String description, Callable<Boolean> condition) {
        until(description, TIMEOUT, condition);
    }

    public static void until(String description, Duration timeout, Callable<Boolean> condition) {
        withTimeout(timeout).alias(description).until(condition);
    }

    /** Repeats {@code assertions} until they pass. At the timeout it throws their last failure. */
    public static void untilAsserted(ThrowingRunnable assertions) {
        untilAsserted(TIMEOUT, assertions);
    }

    public static void untilAsserted(Duration timeout, ThrowingRunnable assertions) {
        withTimeout(timeout).untilAsserted(assertions);
    }

    private static ConditionFactory withTimeout(Duration timeout) {
        return Awaitility.await()
                .atMost(timeout)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50));
    }
}
