package dev.freshet.ingest.file;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The parts of the landing area that one feed has to examine, and when. No I/O; not thread-safe. */
final class DiscoverySchedule {
    /** Ratio of the pause after a full listing to its duration; 100 limits listing to 1% of a thread. */
    private static final int WATCHED_PAUSE_RATIO = 100;

    private static final int UNWATCHED_PAUSE_RATIO = 10;
    private static final Duration RETRY_DELAY = Duration.ofSeconds(2);

    /** The value is the signature of an uploaded version, which need not settle. */
    private Map<String, Optional<String>> changedPaths = new LinkedHashMap<>();

    private Map<String, Optional<String>> probingPaths = Map.of();
    private final Set<String> changedDirectories = new HashSet<>();
    private Instant nextFullListingAt = Times.BEGINNING;
    private Instant listingStartedAt = Times.BEGINNING;

    void addPath(String path, Optional<String> uploadedSignature) {
        changedPaths.merge(path, uploadedSignature, (earlier, later) -> later.or(() -> earlier));
    }

    void addDirectory(String directory) {
        changedDirectories.add(directory);
    }

    void requestFullListing() {
        nextFullListingAt = Times.BEGINNING;
    }

    Instant getProbeTime() {
        return changedPaths.isEmpty() ? Times.END : Times.BEGINNING;
    }

    Instant getListingTime() {
        return changedDirectories.isEmpty() ? nextFullListingAt : Times.BEGINNING;
    }

    boolean isFullListingDue(Instant now) {
        return !nextFullListingAt.isAfter(now);
    }

    /** Returns the paths to probe, in the order of their notifications. */
    List<String> beginProbe() {
        probingPaths = changedPaths;
        changedPaths = new LinkedHashMap<>();
        return List.copyOf(probingPaths.keySet());
    }

    /** Whether the probe in progress was requested by the upload of exactly this version. */
    boolean isUploaded(LandedFile file) {
        return probingPaths.getOrDefault(file.path(), Optional.empty()).equals(Optional.of(file.signature()));
    }

    void endProbe() {
        probingPaths = Map.of();
    }

    /** The paths whose notifications the queue does not reflect yet. */
    Set<String> getUnprobedPaths() {
        return Sets.union(changedPaths.keySet(), probingPaths.keySet()).immutableCopy();
    }

    /** Returns the changed directories. A full listing covers them, and satisfies all earlier requests. */
    Set<String> beginListing(boolean isFull, Instant now) {
        Set<String> directories = Set.copyOf(changedDirectories);
        changedDirectories.clear();
        listingStartedAt = now;
        if (isFull) {
            nextFullListingAt = Times.END;
        }
        return directories;
    }

    /** Schedules the next full listing after a successful one, at least {@code minPause} from {@code now}. */
    void endFullListing(Duration minPause, boolean isWatched, Instant now) {
        Duration proportionalPause = Duration.between(listingStartedAt, now)
                .multipliedBy(isWatched ? WATCHED_PAUSE_RATIO : UNWATCHED_PAUSE_RATIO);
        nextFullListingAt = Times.min(nextFullListingAt, now.plus(Comparators.max(minPause, proportionalPause)));
    }

    void endFailedListing(Instant now) {
        endFullListing(RETRY_DELAY, false, now);
    }
}
