package dev.freshet.scheduler.state;

import dev.freshet.model.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** The intervals between a feed's deliveries. Loads within {@code DELIVERY_WINDOW} are one delivery. */
public final class FeedCadence {
    private static final Duration DELIVERY_WINDOW = Duration.ofSeconds(5);
    private static final Duration MIN_SILENCE = Duration.ofMinutes(1);
    private static final int MAX_GAP_COUNT = 48;
    private static final int MIN_GAP_COUNT = 5;
    private static final int SILENCE_GAP_FACTOR = 3;

    private final Deque<Duration> gaps = new ArrayDeque<>();
    private Optional<Instant> lastLoadAt = Optional.empty();
    private Optional<Instant> lastDeliveryAt = Optional.empty();

    /** The 90th percentile of the gaps, once there are {@code MIN_GAP_COUNT} of them. */
    private Optional<Duration> usualGap = Optional.empty();

    public void recordLoad(Instant at) {
        lastLoadAt = Optional.of(at);
        Optional<Duration> gap = lastDeliveryAt.map(previous -> Duration.between(previous, at));
        if (gap.isEmpty() || gap.get().compareTo(DELIVERY_WINDOW) >= 0) {
            lastDeliveryAt = lastLoadAt;
            gap.ifPresent(this::recordGap);
        }
    }

    /** Returns a message if the feed has been silent for much longer than its usual gap. */
    public Optional<String> describeSilence(String feed, Instant now) {
        return lastLoadAt.flatMap(at -> usualGap.filter(gap ->
                        now.isAfter(at.plus(MIN_SILENCE)) && now.isAfter(at.plus(gap.multipliedBy(SILENCE_GAP_FACTOR))))
                .map(gap -> "The feed %s has sent nothing since %s, and usually does within %s."
                        .formatted(
                                feed,
                                at.truncatedTo(ChronoUnit.SECONDS),
                                Durations.format(gap.truncatedTo(ChronoUnit.SECONDS)))));
    }

    private void recordGap(Duration gap) {
        gaps.addLast(gap);
        if (gaps.size() > MAX_GAP_COUNT) {
            gaps.removeFirst();
        }
        if (gaps.size() >= MIN_GAP_COUNT) {
            usualGap = gaps.stream().sorted().skip(gaps.size() * 9L / 10).findFirst();
        }
    }
}
