package dev.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class KeyedTaskSchedulerTest {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private final BlockingQueue<String> startedKeys = new LinkedBlockingQueue<>();
    private final Semaphore gate = new Semaphore(0);
    private volatile Instant now = START;
    private KeyedTaskScheduler<String> scheduler = createScheduler(1);

    @AfterEach
    void closeScheduler() {
        scheduler.close();
        gate.release(100);
    }

    @Test
    void mergesRequestsAndNeverRunsOneKeyConcurrently() throws InterruptedException {
        scheduler = createScheduler(2);
        scheduler.scheduleNow("blocking");
        assertThat(startedKeys.take()).isEqualTo("blocking");
        scheduler.scheduleNow("blocking");
        scheduler.scheduleNow("blocking");
        assertThat(drainDueKeys()).isEmpty();

        gate.release(2);
        assertThat(startedKeys.take()).isEqualTo("blocking");
        assertThat(drainDueKeys()).isEmpty();
    }

    @Test
    void keepsEarliestRequestedTime() throws InterruptedException {
        scheduler.scheduleAt("a", START.plusSeconds(20));
        scheduler.scheduleAt("a", START.plusSeconds(10));
        scheduler.scheduleAt("a", START.plusSeconds(30));
        scheduler.scheduleAt("cancelled", START.plusSeconds(10));
        scheduler.cancel("cancelled");
        assertThat(advanceTo(9)).isEmpty();
        assertThat(advanceTo(10)).containsExactly("a");
        assertThat(advanceTo(30)).isEmpty();
    }

    @Test
    void debouncesUntilQuietPeriodOrMaxDelay() throws InterruptedException {
        for (int second = 0; second < 10; second += 2) {
            assertThat(advanceTo(second)).isEmpty();
            scheduler.debounce("busy", Duration.ofSeconds(3), Duration.ofSeconds(10));
        }
        assertThat(advanceTo(10)).containsExactly("busy");

        scheduler.debounce("quiet", Duration.ofSeconds(3), Duration.ofSeconds(10));
        assertThat(advanceTo(13)).containsExactly("quiet");
    }

    @Test
    void ordersByPriorityTimesWait() throws InterruptedException {
        scheduler.pauseUntil(START.plusSeconds(60));
        scheduler.scheduleNow("old");
        scheduler.scheduleAt("new", START.plusSeconds(60));
        scheduler.scheduleAt("urgent", START.plusSeconds(60));
        assertThat(advanceTo(60)).containsExactly("old", "urgent", "new");
    }

    @Test
    void continuesAfterExceptionInTask() throws InterruptedException {
        scheduler.scheduleNow("failing");
        assertThat(drainDueKeys()).containsExactly("failing");
    }

    private KeyedTaskScheduler<String> createScheduler(int threadCount) {
        return new KeyedTaskScheduler<>(
                "test",
                threadCount,
                () -> now,
                this::runTask,
                key -> Map.of("urgent", 10.0, "marker", 1e-9).getOrDefault(key, 1.0));
    }

    private void runTask(String key) {
        startedKeys.add(key);
        if (key.equals("blocking")) {
            gate.acquireUninterruptibly();
        } else if (key.equals("failing")) {
            throw new IllegalStateException("Expected by the test.");
        }
    }

    private List<String> advanceTo(int second) throws InterruptedException {
        now = START.plusSeconds(second);
        return drainDueKeys();
    }

    /** Returns the keys that start before a marker, which has the lowest priority. */
    private List<String> drainDueKeys() throws InterruptedException {
        scheduler.scheduleNow("marker");
        List<String> keys = new ArrayList<>();
        for (String key = startedKeys.take(); !key.equals("marker"); key = startedKeys.take()) {
            keys.add(key);
        }
        return keys;
    }
}
