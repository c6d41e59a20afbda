package dev.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.failsafe.Failsafe;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExponentialBackoffTest {
    @Test
    void doublesDelayUpToMaximum() {
        ExponentialBackoff backoff = new ExponentialBackoff(Duration.ofSeconds(5), Duration.ofSeconds(30));
        assertThat(IntStream.of(1, 2, 3, 4, Integer.MAX_VALUE)
                        .mapToObj(count -> backoff.getDelay(count).toSeconds()))
                .containsExactly(5L, 10L, 20L, 30L, 30L);
    }

    @Test
    void retryPolicyHasUnlimitedAttempts() {
        ExponentialBackoff backoff = new ExponentialBackoff(Duration.ofNanos(1000), Duration.ofNanos(2000));
        int attemptCount = Failsafe.with(backoff.<Integer>newRetryPolicy()
                        .handleResultIf(count -> count < 10)
                        .build())
                .get(context -> context.getAttemptCount() + 1);
        assertThat(attemptCount).isEqualTo(10);
    }
}
