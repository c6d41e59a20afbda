package dev.freshet.scheduler.status;

import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.policy.ArrivalTimes;
import dev.freshet.scheduler.state.TableBacklog;
import dev.freshet.scheduler.state.TableGraph;
import dev.freshet.scheduler.state.TableNode;
import dev.freshet.scheduler.status.StalenessExplanation.WaitsOn;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Explains why tables are stale at one instant, by following each wait upstream to its cause. */
final class StalenessExplainer {
    /** A wait and its expected length in seconds, which is infinite if unknown. */
    private record Wait(WaitsOn waitsOn, TableNode cause, String reason, double seconds) {}

    private static final double UNKNOWN = Double.POSITIVE_INFINITY;

    private final TableGraph graph;
    private final QueueSnapshot queue;
    private final Instant now;
    private final Map<TableNode, Optional<Wait>> waits = new HashMap<>();
    private final Map<TableNode, Instant> oldestLandingTimes = new HashMap<>();

    StalenessExplainer(TableGraph graph, QueueSnapshot queue, Instant now) {
        this.graph = graph;
        this.queue = queue;
        this.now = now;
    }

    StalenessExplanation explain(TableNode node) {
        Wait wait = findWait(node)
                .orElseGet(() -> new Wait(WaitsOn.NOTHING, node, "It reflects every file that has been loaded.", 0));
        return new StalenessExplanation(
                node.getTable().name(),
                wait.waitsOn(),
                wait.cause().getTable().name(),
                wait.reason(),
                findBehindSince(node),
                Double.isInfinite(wait.seconds())
                        ? Optional.empty()
                        : Optional.of(Seconds.toRoundedDuration(wait.seconds())));
    }

    /** The landing time of the oldest file that the table does not reflect, wherever upstream that file is. */
    Optional<Instant> findBehindSince(TableNode node) {
        return Optional.of(findOldestLandingTime(node)).filter(landed -> !Times.isLimit(landed));
    }

    private Instant findOldestLandingTime(TableNode node) {
        Instant oldest = oldestLandingTimes.get(node);
        if (oldest == null) {
            oldest = Times.min(
                    node.getBacklog()
                            .findOldestDueArrival()
                            .map(ArrivalTimes::landedAt)
                            .orElse(Times.END),
                    node.getWithheldSince());
            oldest = Times.min(
                    oldest, node.getNewestDirectory().marks().waitingSince().orElse(Times.END));
            for (TableNode source : node.getSources()) {
                oldest = Times.min(oldest, findOldestLandingTime(source));
            }
            oldestLandingTimes.put(node, oldest);
        }
        return oldest;
    }

    private Optional<Wait> findWait(TableNode node) {
        if (!waits.containsKey(node)) {
            waits.put(
                    node,
                    (node.isDerived() ? findDerivedWait(node) : findFeedWait(node)).or(() -> findCheckWait(node)));
        }
        return Objects.requireNonNull(waits.get(node));
    }

    private Optional<Wait> findFeedWait(TableNode node) {
        String name = node.getTable().name();
        Watermarks marks = node.getNewestDirectory().marks();
        if (node.getTable().paused()) {
            return Optional.of(buildPauseWait(node));
        }
        return marks.feedError()
                .map(fault -> "The feed " + name + " cannot be loaded: " + fault)
                .or(() -> marks.hasBacklog() || marks.waitingSince().isPresent()
                        ? Optional.of("Files of " + name + " wait to be loaded.")
                        : Optional.empty())
                .or(() -> node.describeFeedSilence(now))
                .or(() -> node.getNewestDirectory().getFileState().nextFileId() == 0
                                && node.getNewestDirectory()
                                                .published()
                                                .objects()
                                                .size()
                                        == 0
                        ? Optional.of("No input has arrived for " + name + " yet.")
                        : Optional.empty())
                .map(reason -> new Wait(WaitsOn.FEED, node, reason, UNKNOWN));
    }

    private Optional<Wait> findCheckWait(TableNode node) {
        String reason = "An update of " + node.getTable().name() + " is held until its checks pass.";
        return Times.isLimit(node.getWithheldSince())
                ? Optional.empty()
                : Optional.of(new Wait(WaitsOn.CHECKS, node, reason, UNKNOWN));
    }

    private Optional<Wait> findDerivedWait(TableNode node) {
        TableBacklog backlog = node.getBacklog();
        Propagation propagation = node.buildPropagation();
        String name = node.getTable().name();
        if (node.getTable().paused()) {
            return Optional.of(buildPauseWait(node));
        }
        if (!graph.getCandidates(node).isEmpty() || !backlog.getRunningJobs().isEmpty()) {
            return Optional.of(buildQueueWait(node));
        }
        if (backlog.getError().isPresent()) {
            String reason = name + " fails, and is tried again when its sources change: "
                    + backlog.getError().get();
            return Optional.of(new Wait(WaitsOn.REPAIR, node, reason, UNKNOWN));
        }
        Instant nextRound = backlog.getNextRoundStart(propagation);
        if (!backlog.getDueRanges().isEmpty() && nextRound.isAfter(now)) {
            String reason = name + " has a refresh period, and is next updated at " + nextRound + ".";
            return Optional.of(
                    new Wait(WaitsOn.REFRESH, node, reason, Seconds.between(now, nextRound) + getMeanRunSeconds(node)));
        }
        return findUpstreamWait(node).or(() -> {
            if (!backlog.getDueRanges().isEmpty()) {
                return Optional.of(buildQueueWait(node));
            }
            String reason = "The newest partitions of " + name + " wait for the safe edges of its sources.";
            return awaitsSafeEdge(propagation)
                    ? Optional.of(new Wait(WaitsOn.SAFE_EDGE, node, reason, UNKNOWN))
                    : Optional.empty();
        });
    }

    private static boolean awaitsSafeEdge(Propagation propagation) {
        return InputEstimate.of(propagation, propagation.findStaleRanges()).rowCount() > 0;
    }

    /** The longest wait of any source. A wait for a feed has the lowest precedence. */
    private Optional<Wait> findUpstreamWait(TableNode node) {
        return node.getSources().stream()
                .flatMap(source -> findWait(source).stream())
                .max(Comparator.comparing((Wait wait) -> wait.waitsOn() != WaitsOn.FEED)
                        .thenComparingDouble(Wait::seconds))
                .map(wait -> new Wait(
                        wait.waitsOn() == WaitsOn.FEED ? WaitsOn.FEED : WaitsOn.SOURCE,
                        wait.cause(),
                        wait.reason(),
                        wait.seconds() + getMeanRunSeconds(node)));
    }

    private Wait buildQueueWait(TableNode node) {
        String name = node.getTable().name();
        if (!node.getBacklog().getRunningJobs().isEmpty()) {
            String rest = graph.getCandidates(node).isEmpty() ? "." : ", and more of it waits for a track.";
            return new Wait(
                    WaitsOn.UPDATE, node, name + " is being updated" + rest, queue.estimateSecondsToFinish(node));
        }
        if (queue.getTrackCount() == 0) {
            return new Wait(WaitsOn.QUEUE, node, name + " waits for a track, and no propagator is running.", UNKNOWN);
        }
        String reason = "%s waits for one of %d tracks, with %d updates ahead of it."
                .formatted(
                        name,
                        queue.getTrackCount(),
                        queue.findCandidatesAhead(node).size());
        return new Wait(WaitsOn.QUEUE, node, reason, queue.estimateSecondsToFinish(node));
    }

    private static Wait buildPauseWait(TableNode node) {
        return new Wait(WaitsOn.RESUME, node, node.getTable().name() + " is paused.", UNKNOWN);
    }

    private static double getMeanRunSeconds(TableNode node) {
        return node.getBacklog().getMeanSeconds();
    }
}
