package dev.freshet.ingest.file;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The batches of one feed's backlog that are offered to other replicas, at most one for each shard key. A file is offered
 * once, and stays in the queue until it is found to be loaded. No I/O; not thread-safe.
 */
final class BacklogOffers {
    /** Keeps a message with the longest paths below Kafka's limit of 1 MB. */
    private static final int MAX_FILE_COUNT = 500;

    /** After this, the replica is assumed to have missed the offer, and its key gets another. */
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private record Offer(List<String> paths, Instant expiresAt) {}

    private final PendingFileQueue queue;
    private final Map<String, Offer> offersByKey = new HashMap<>();
    private final Set<String> offeredPaths = new HashSet<>();

    BacklogOffers(PendingFileQueue queue) {
        this.queue = queue;
    }

    /** Returns the paths of the new offers, for those of {@code shardKeys} that have none open. */
    Map<String, List<String>> createOffers(List<String> shardKeys, Instant now) {
        offeredPaths.removeIf(path -> !queue.contains(path));
        offersByKey.values().removeIf(offer -> offer.expiresAt().isBefore(now));
        Map<String, List<String>> created = new LinkedHashMap<>();
        for (String key : shardKeys) {
            List<String> paths = offersByKey.containsKey(key)
                    ? List.of()
                    : queue.selectBacklogTail(MAX_FILE_COUNT, offeredPaths, now);
            if (!paths.isEmpty()) {
                offeredPaths.addAll(paths);
                offersByKey.put(key, new Offer(paths, now.plus(TIMEOUT)));
                created.put(key, paths);
            }
        }
        return created;
    }

    /** Closes the offer of {@code shardKey}, and returns its paths. */
    List<String> closeOffer(String shardKey) {
        Offer offer = offersByKey.remove(shardKey);
        return offer == null ? List.of() : offer.paths();
    }

    /** Whether another replica may be loading files that are still queued. */
    boolean hasOpenOffers() {
        return offersByKey.values().stream()
                .anyMatch(offer -> offer.paths().stream().anyMatch(queue::contains));
    }
}
