package dev.freshet.scheduler.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.status.StalenessExplanation;
import dev.freshet.testkit.rowless.RowlessWarehouse;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A scheduler on directories without rows, with a manual clock and simulated workers. */
public final class SchedulerFixture {
    static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    public static final String WORKER = "worker";

    /** A simulated job takes 10 ms plus its rows at this rate. */
    public static final long ROWS_PER_SECOND = 1_000_000;

    public final RowlessWarehouse warehouse = new RowlessWarehouse(() -> this.now, this::onCommit);
    final List<BusMessage> sent = new ArrayList<>();
    public Scheduler scheduler;
    public Instant now = START;

    private final Map<String, Integer> workers = new LinkedHashMap<>();
    private final Map<Job, RowlessWarehouse.PendingUpdate> updates = new HashMap<>();
    private final List<Job> running = new ArrayList<>();
    private final List<Runnable> log = new ArrayList<>();
    private int restartCount;

    /** Starts with every table current, and one worker. */
    public SchedulerFixture(int tracks, TableBuilder... tables) {
        warehouse.defineTables(Stream.of(tables).map(TableBuilder::build).toList());
        scheduler = new Scheduler("first", SchedulingPolicy.DEFAULT);
        workers.put(WORKER, tracks);
        sendInitialState();
        runUntilIdle();
        // Lets the track reservation for the initial short jobs expire.
        advanceClock(Duration.ofSeconds(61));
    }

    public static TimeRange getHours(int from, int to) {
        return new TimeRange(
                START.minus(Duration.ofDays(400)).plus(Duration.ofHours(from)),
                START.minus(Duration.ofDays(400)).plus(Duration.ofHours(to)));
    }

    public static TimeRange getHour(int number) {
        return getHours(number, number + 1);
    }

    public void load(String table, TimeRange range) {
        warehouse.loadFile(table, range, 100);
    }

    public void redefine(String name, UnaryOperator<Table> edit) {
        List<Table> tables = warehouse.getCatalog().getTables().stream()
                .map(table -> table.name().equals(name) ? edit.apply(table) : table)
                .toList();
        scheduler.onCatalog(warehouse.defineTables(tables), now);
    }

    /** Replaces the scheduler with a new one that receives only the stored state. */
    public void restart() {
        scheduler = new Scheduler("again" + restartCount++, SchedulingPolicy.DEFAULT);
        scheduler.onCatalog(warehouse.getCatalog(), now);
        log.forEach(Runnable::run);
        sendInitialState();
    }

    void addWorker(String name, int tracks) {
        workers.put(name, tracks);
        sendHeartbeats();
    }

    public void killWorker(String worker) {
        workers.remove(worker);
        running.removeIf(job -> job.worker().equals(worker));
    }

    /** Simulates the loss of the job's message. */
    void dropJob(Job job) {
        running.remove(job);
    }

    /** Returns the updates that started. Maintenance jobs end immediately, and appear only in {@code sent}. */
    public List<Job> decide() {
        SchedulingDecision decision = scheduler.decide(now);
        sent.addAll(decision.messages());
        decision.quarantined().forEach(quarantined -> warehouse.commit(quarantined.tableId(), quarantined::toProposal));
        List<Job> started = new ArrayList<>();
        boolean freedTrack = false;
        for (Job job : filterJobs(decision.messages())) {
            if (job.kind() == Job.Kind.UPDATE) {
                running.add(job);
                updates.put(job, warehouse.beginUpdate(job.tableId(), job.ranges()));
                started.add(job);
            } else {
                endJob(job, JobEnded.Result.DONE);
                freedTrack = true;
            }
        }
        started.addAll(freedTrack ? decide() : List.of());
        return started;
    }

    long countJobs(Job.Kind kind, String table) {
        return filterJobs(sent).stream()
                .filter(job -> job.kind() == kind && job.tableId().equals(table))
                .count();
    }

    private static List<Job> filterJobs(List<BusMessage> messages) {
        return messages.stream()
                .filter(Job.class::isInstance)
                .map(Job.class::cast)
                .toList();
    }

    public Job decideSingleJob() {
        List<Job> jobs = decide();
        assertThat(jobs).hasSize(1);
        return jobs.get(0);
    }

    public List<Job> getRunningJobs() {
        return List.copyOf(running);
    }

    Duration getRunTime(Job job) {
        RowlessWarehouse.PendingUpdate update = updates.get(job);
        return Duration.ofMillis(10 + (update == null ? 0 : update.countRows() * 1000 / ROWS_PER_SECOND));
    }

    public JobEnded finishJob(Job job) {
        return finishJob(job, getRunTime(job));
    }

    JobEnded finishJob(Job job, Duration runTime) {
        Optional.ofNullable(updates.get(job)).ifPresent(update -> warehouse.commitUpdate(update, runTime));
        return endJob(job, JobEnded.Result.DONE, runTime);
    }

    void failJob(Job job, String cause) {
        warehouse.failUpdate(updates.get(job), cause);
        endJob(job, JobEnded.Result.DONE);
    }

    void endJob(Job job, JobEnded.Result result) {
        endJob(job, result, getRunTime(job));
    }

    private JobEnded endJob(Job job, JobEnded.Result result, Duration runTime) {
        running.remove(job);
        long version = warehouse.getDirectory(job.tableId()).version();
        Optional<String> error = Optional.of("the disk is full").filter(cause -> result == JobEnded.Result.INTERRUPTED);
        JobEnded end = new JobEnded(job.id(), job.worker(), job.tableId(), version, result, runTime, error);
        scheduler.onJobEnded(end, now);
        return end;
    }

    /** Finishes each job immediately until no more start, and returns them. */
    public List<Job> runUntilIdle() {
        List<Job> all = new ArrayList<>();
        for (List<Job> jobs = decide(); !jobs.isEmpty(); jobs = decide()) {
            jobs.forEach(this::finishJob);
            all.addAll(jobs);
            assertThat(all).hasSizeLessThan(10_000);
        }
        return all;
    }

    /** Advances the clock and sends heartbeats, without deciding. */
    public void advanceClock(Duration time) {
        Instant end = now.plus(time);
        while (now.isBefore(end)) {
            now = Times.min(end, now.plus(WorkerStatus.HEARTBEAT_INTERVAL));
            sendHeartbeats();
        }
    }

    public StalenessExplanation explain(String table) {
        return scheduler.createReport(now).explainTable(table);
    }

    /** Formats each condition as its kind and its table. */
    public List<String> listConditions() {
        return scheduler.createReport(now).evaluateHealth().conditions().stream()
                .map(condition -> (condition.kind() + " " + condition.table()).strip())
                .toList();
    }

    private void sendInitialState() {
        scheduler.onCatalog(warehouse.getCatalog(), now);
        for (Table table : warehouse.getCatalog().getTables()) {
            scheduler.onDirectory(warehouse.getDirectory(table.id()), warehouse.getDirectory(table.id()), now);
        }
        sendHeartbeats();
    }

    private void sendHeartbeats() {
        workers.forEach((worker, tracks) -> scheduler.onHeartbeat(
                new WorkerStatus(
                        worker,
                        tracks,
                        running.stream()
                                .filter(job -> job.worker().equals(worker))
                                .map(Job::id)
                                .toList()),
                now));
    }

    private void onCommit(Commit commit, Directory directory) {
        log.add(() -> scheduler.onCommit(directory.tableId(), commit));
        scheduler.onCommit(directory.tableId(), commit);
        scheduler.onDirectory(directory, directory, now);
    }
}
