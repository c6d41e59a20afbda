package dev.freshet.propagator.job;

import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.propagator.update.RowWriter;
import dev.freshet.runtime.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs the jobs addressed to this propagator, each on a track with its own thread and engine session, and sends
 * heartbeats. Thread-safe.
 */
public final class JobExecutor {
    private final String workerId = UUID.randomUUID().toString();
    private final int trackCount;
    private final MessageBus bus;
    private final JobRunner runner;
    private final SqlEngine engine;
    private final Function<SqlSession, RowWriter> rowWriterFactory;
    private final Consumer<JobEnded> jobEndListener;
    private final ExecutorService threads;
    private final Map<String, SqlSession> runningJobs = new ConcurrentHashMap<>();

    public JobExecutor(
            int trackCount,
            MessageBus bus,
            JobRunner runner,
            SqlEngine engine,
            Function<SqlSession, RowWriter> rowWriterFactory,
            Consumer<JobEnded> jobEndListener) {
        this.trackCount = trackCount;
        this.bus = bus;
        this.runner = runner;
        this.engine = engine;
        this.rowWriterFactory = rowWriterFactory;
        this.jobEndListener = jobEndListener;
        this.threads = Executors.newFixedThreadPool(trackCount, Threads.named("track"));
    }

    public String getWorkerId() {
        return workerId;
    }

    public int getBusyTrackCount() {
        return runningJobs.size();
    }

    /** Synchronized with the end of jobs, so that a heartbeat never omits a job whose end has not been sent. */
    public synchronized void sendHeartbeat() {
        bus.send(new WorkerStatus(workerId, threads.isShutdown() ? 0 : trackCount, List.copyOf(runningJobs.keySet())));
    }

    /** Queues the job if all tracks are busy, which happens while two schedulers act as leader. */
    public synchronized void submitJob(Job job) {
        if (!job.worker().equals(workerId) || threads.isShutdown() || runningJobs.containsKey(job.id())) {
            return;
        }
        SqlSession session = engine.openSession();
        runningJobs.put(job.id(), session);
        threads.execute(() -> runJob(job, session));
    }

    public synchronized void cancelJob(String jobId) {
        Optional.ofNullable(runningJobs.get(jobId)).ifPresent(SqlSession::cancel);
    }

    /** Rejects new jobs, and cancels those still running after {@code timeout}. */
    public void drain(Duration timeout) throws InterruptedException {
        synchronized (this) {
            threads.shutdown();
            sendHeartbeat();
        }
        if (!threads.awaitTermination(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
            runningJobs.keySet().forEach(this::cancelJob);
        }
    }

    private void runJob(Job job, SqlSession session) {
        try (session) {
            JobEnded jobEnd = runner.runJob(job, rowWriterFactory.apply(session));
            synchronized (this) {
                runningJobs.remove(job.id());
                bus.send(jobEnd);
            }
            jobEndListener.accept(jobEnd);
        } finally {
            runningJobs.remove(job.id(), session);
        }
    }
}
