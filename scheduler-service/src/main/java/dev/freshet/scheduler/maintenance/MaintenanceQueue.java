package dev.freshet.scheduler.maintenance;

import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.model.maintenance.FloorRestoration;
import dev.freshet.model.maintenance.MaintenancePlanner;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.state.KeyedTimers;
import dev.freshet.scheduler.state.TableGraph;
import dev.freshet.scheduler.state.TableNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Decides when each table needs compaction, expiry and garbage collection. Idle tables cost nothing. */
public final class MaintenanceQueue {
    private static final Duration EXPIRY_DELAY = Duration.ofSeconds(5);
    private static final Duration COMPLETION_DELAY = Duration.ofSeconds(1);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(30);
    private static final Duration COLLECTION_INTERVAL = Duration.ofMinutes(10);

    /** The table id in a job that collects the objects of dropped tables. */
    static final String DROPPED_TABLES = "";

    public record MaintenanceKey(Job.Kind kind, String tableId) {}

    private final TableGraph graph;
    private final SchedulingPolicy policy;
    private final KeyedTimers compactionTimers = new KeyedTimers();
    private final KeyedTimers collectionTimers = new KeyedTimers();
    private final Map<MaintenanceKey, Instant> ready = new LinkedHashMap<>();
    private final Set<MaintenanceKey> running = new HashSet<>();

    /** By table id, when its objects last changed and so last produced garbage. */
    private final Map<String, Instant> lastGarbageTimes = new HashMap<>();

    public MaintenanceQueue(TableGraph graph, SchedulingPolicy policy) {
        this.graph = graph;
        this.policy = policy;
    }

    /** A new catalog may drop a table or change its {@code keep}. */
    public void onCatalogChanged(Instant now) {
        lastGarbageTimes.keySet().removeIf(id -> graph.findNode(id).isEmpty());
        lastGarbageTimes.put(DROPPED_TABLES, now);
        collectionTimers.setDeadlineIfEarlier(DROPPED_TABLES, now.plus(COLLECTION_INTERVAL));
        graph.getNodes().forEach(node -> scheduleCompaction(node, now));
        graph.getNodes().forEach(node -> scheduleRestoration(node, node.getNewestDirectory(), now));
    }

    /** Must be called before {@code node} advances to {@code newer}. */
    public void onDirectoryChanging(TableNode node, Directory newer, Instant now) {
        if (!node.isKnown() && newer.version() > 0) {
            // The previous scheduler's progress is unknown. An offset by table id spreads the collections over the
            // interval.
            lastGarbageTimes.put(node.getId(), newer.committedAt());
            long offsetSeconds = Math.floorMod(node.getId().hashCode(), COLLECTION_INTERVAL.toSeconds());
            collectionTimers.setDeadline(
                    node.getId(), now.plus(COLLECTION_INTERVAL).plusSeconds(offsetSeconds));
        } else if (!newer.getWorkingContents().equals(node.getNewestDirectory().getWorkingContents())
                || !newer.marks()
                        .safeEdge()
                        .equals(node.getNewestDirectory().marks().safeEdge())) {
            lastGarbageTimes.put(node.getId(), now);
            collectionTimers.setDeadlineIfEarlier(
                    node.getId(), now.plus(policy.timeTravel()).plus(COLLECTION_INTERVAL));
        }
        scheduleCompaction(node, now);
        scheduleRestoration(node, newer, now);
        node.getDependents().forEach(dependent -> scheduleRestoration(dependent, dependent.getNewestDirectory(), now));
        // A source's floor may have been held by this table.
        node.getSources().stream()
                .filter(MaintenanceQueue::hasRetention)
                .forEach(source -> scheduleCompaction(source, now));
    }

    private void scheduleCompaction(TableNode node, Instant now) {
        compactionTimers.setDeadlineIfEarlier(
                node.getId(), now.plus(hasRetention(node) ? EXPIRY_DELAY : policy.compactionDelay()));
    }

    /** The table and its dependents lack rows until the floor has moved back, so that is not delayed like other maintenance. */
    private void scheduleRestoration(TableNode node, Directory directory, Instant now) {
        if (new FloorRestoration(node.getTable(), directory).isFloorTooHigh()) {
            compactionTimers.setDeadlineIfEarlier(node.getId(), now);
        } else if (directory.marks().getCompleteFrom().isAfter(directory.marks().floor())) {
            compactionTimers.setDeadlineIfEarlier(node.getId(), now.plus(COMPLETION_DELAY));
        }
    }

    private static boolean hasRetention(TableNode node) {
        return node.getTable().definition().keep().isPresent();
    }

    /** Queues the tasks whose timers have expired. */
    public void refresh(Instant now) {
        for (String id : compactionTimers.removeExpired(now)) {
            if (graph.findNode(id).filter(this::needsCompaction).isPresent()) {
                ready.putIfAbsent(new MaintenanceKey(Job.Kind.TIDY, id), now);
            }
        }
        for (String id : collectionTimers.removeExpired(now)) {
            Instant last = lastGarbageTimes.get(id);
            if (last != null) {
                ready.putIfAbsent(new MaintenanceKey(Job.Kind.COLLECT, id), now);
                Instant retainedUntil = Times.max(last.plus(policy.timeTravel()), last.plus(IcebergKeys.GRACE_PERIOD));
                if (now.isBefore(retainedUntil.plus(COLLECTION_INTERVAL.multipliedBy(3)))) {
                    collectionTimers.setDeadline(id, now.plus(COLLECTION_INTERVAL));
                }
            }
        }
    }

    private boolean needsCompaction(TableNode node) {
        return MaintenancePlanner.isDue(
                graph.getCatalog(),
                node.getTable(),
                table -> graph.getNode(table).getNewestDirectory());
    }

    /** The oldest task that was ready by {@code readyBy}, is not running and passes {@code filter}. */
    public Optional<MaintenanceKey> findNextTask(Instant readyBy, Predicate<MaintenanceKey> filter) {
        return ready.entrySet().stream()
                .takeWhile(entry -> !entry.getValue().isAfter(readyBy))
                .map(Map.Entry::getKey)
                .filter(task -> !running.contains(task) && filter.test(task))
                .findFirst();
    }

    /** Dequeues the task and returns its queue time. */
    public Duration recordTaskStart(MaintenanceKey task, Instant now) {
        running.add(task);
        return Duration.between(Objects.requireNonNullElse(ready.remove(task), now), now);
    }

    public void recordTaskEnd(Job job, JobEnded.Result result, Instant now) {
        MaintenanceKey task = new MaintenanceKey(job.kind(), job.tableId());
        running.remove(task);
        if (result == JobEnded.Result.MORE) {
            ready.putIfAbsent(task, now);
        } else if (result == JobEnded.Result.INTERRUPTED) {
            (job.kind() == Job.Kind.TIDY ? compactionTimers : collectionTimers)
                    .setDeadline(job.tableId(), now.plus(RETRY_DELAY));
        }
    }

    public int getRunningCount() {
        return running.size();
    }

    public boolean hasReadyTasks() {
        return !ready.isEmpty();
    }

    public Instant getNextDeadline() {
        return Times.min(compactionTimers.getNextDeadline(), collectionTimers.getNextDeadline());
    }
}
