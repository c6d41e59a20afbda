package dev.freshet.propagator.job;

import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.propagator.maintenance.MaintenanceTask;
import dev.freshet.propagator.update.KeyedUpdatePlanner;
import dev.freshet.propagator.update.RowWriter;
import dev.freshet.propagator.update.UpdateTask;
import dev.freshet.store.Warehouse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** Runs a job of any kind on the caller's thread. Thread-safe. */
public final class JobRunner {
    private static final System.Logger LOG = System.getLogger(JobRunner.class.getName());

    private final Warehouse warehouse;
    private final GarbageCollector garbageCollector;
    private final KeyedUpdatePlanner keyedPlanner;
    private final InstantSource clock;

    public JobRunner(
            Warehouse warehouse, GarbageCollector garbageCollector, StatePolicy statePolicy, InstantSource clock) {
        this.keyedPlanner = new KeyedUpdatePlanner(statePolicy, warehouse::getLog);
        this.warehouse = warehouse;
        this.garbageCollector = garbageCollector;
        this.clock = clock;
    }

    public JobEnded runJob(Job job, RowWriter rowWriter) {
        Instant started = clock.instant();
        JobEnded.Result result = JobEnded.Result.DONE;
        Optional<String> error = Optional.empty();
        long version = 0;
        try {
            Catalog catalog = warehouse.getCatalogLog().getAtLeast(job.catalogVersion());
            Optional<Table> table = catalog.findTableById(job.tableId());
            if (table.isPresent()) {
                result = runJob(job, catalog, table.get(), rowWriter);
                version = warehouse.getLog(table.get()).getCached().version();
            } else if (job.kind() == Job.Kind.COLLECT) {
                garbageCollector.collectDroppedTables();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            boolean isExpected =
                    e instanceof FreshetException freshetException && freshetException.code() != ErrorCode.INTERNAL;
            LOG.log(
                    System.Logger.Level.WARNING,
                    job.kind() + " of " + job.tableId() + " stopped: " + e.getMessage(),
                    isExpected ? null : e);
            result = JobEnded.Result.INTERRUPTED;
            error = Optional.of(isExpected ? String.valueOf(e.getMessage()) : e.toString());
        }
        return new JobEnded(
                job.id(),
                job.worker(),
                job.tableId(),
                version,
                result,
                Duration.between(started, clock.instant()),
                error);
    }

    private JobEnded.Result runJob(Job job, Catalog catalog, Table table, RowWriter rowWriter) {
        return switch (job.kind()) {
            case UPDATE ->
                table.paused()
                        ? JobEnded.Result.DONE
                        : new UpdateTask(warehouse, catalog, table, rowWriter, keyedPlanner, job.queueTime())
                                .run(job.ranges());
            case TIDY -> new MaintenanceTask(warehouse, table, rowWriter).run();
            case COLLECT -> {
                garbageCollector.collectGarbage(table);
                yield JobEnded.Result.DONE;
            }
        };
    }
}
