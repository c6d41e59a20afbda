package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.maintenance.MaintenancePlanner;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.Warehouse;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.store.log.LogListener;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run of the production scheduler, updater, maintenance and commit logs. A phase of files, redefinitions and
 * faults is followed by a fault-free phase, and then the invariants are checked. Only rows, the store, Kafka and time
 * are simulated.
 */
final class Simulation {
    /** What decides that a range is current. */
    enum StalenessRule {
        SOURCE_VECTORS,
        /** A range is current if it was committed after its sources were. It is known to be wrong. */
        MAKE
    }

    private static final int FAULT_STEP_COUNT = 900;
    private static final int MAX_RECOVERY_STEP_COUNT = 200_000;

    /** The largest clock skew that S3 accepts. It exceeds the time-travel window here. */
    private static final long MAX_SKEW_SECONDS = 15 * 60;

    private final Random random;
    private final StalenessRule rule;
    private final SimulatedWarehouse simulatedWarehouse = new SimulatedWarehouse();
    private final CooperativeScheduler actorScheduler = new CooperativeScheduler();
    private final SimulatedNetwork network;
    private final Workload workload;
    private final List<SimulatedProcess> loaders = new ArrayList<>();
    private final List<SimulatedProcess> workers = new ArrayList<>();
    private final List<SimulatedScheduler> schedulers = new ArrayList<>();
    private final Set<Class<?>> committedChangeTypes = new HashSet<>();
    private final boolean hasClockSkew;
    private int stepCount;
    private boolean injectsFaults = true;
    private int nextId;

    Simulation(long seed, StalenessRule rule) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.rule = rule;
        this.hasClockSkew = random.nextBoolean();
        this.network = new SimulatedNetwork(random);
        if (random.nextBoolean()) {
            simulatedWarehouse.preferState();
        }
        this.workload = new Workload(random, simulatedWarehouse);
        IntStream.range(0, 2).forEach(i -> loaders.add(createProcess()));
        IntStream.range(0, 3).forEach(i -> workers.add(createProcess()));
        // In some runs two schedulers both act as the leader.
        IntStream.range(0, 1 + random.nextInt(2)).forEach(i -> schedulers.add(createScheduler()));
        simulatedWarehouse.store.setFaultSource(this::chooseFault);
    }

    /** Returns the types of {@link Change} that were committed, or throws if an invariant breaks. */
    Set<Class<?>> run() {
        actorScheduler.run(this::advance);
        boolean delayed = true;
        while (delayed) {
            delayed = simulatedWarehouse.store.applyDelayedWrite();
        }
        Invariants.assertTablesEqualRecomputation(simulatedWarehouse, workload);
        for (int round = 0; round < 3; round++) {
            simulatedWarehouse.advanceClock(Duration.ofHours(1));
            simulatedWarehouse
                    .getCatalog()
                    .getTables()
                    .forEach(table -> simulatedWarehouse
                            .createJobRunner(simulatedWarehouse.startProcess())
                            .runJob(createMaintenanceJob(Job.Kind.COLLECT, table), simulatedWarehouse.createRows()));
        }
        Invariants.assertNoGarbage(simulatedWarehouse);
        return committedChangeTypes;
    }

    /** Runs one step. Returns false once the tables have converged. */
    private boolean advance() {
        if (stepCount == FAULT_STEP_COUNT) {
            injectsFaults = false;
            network.disableFaults();
        }
        if (injectsFaults) {
            injectEvent();
        } else if (stepCount % 20 == 0 && hasConverged()) {
            return false;
        } else if (stepCount > FAULT_STEP_COUNT + MAX_RECOVERY_STEP_COUNT) {
            throw new AssertionError("The tables did not settle.");
        }
        runStep(stepCount++);
        return true;
    }

    private void injectEvent() {
        int draw = random.nextInt(1000);
        List<SimulatedProcess> processes = random.nextInt(3) == 0 ? loaders : workers;
        int processIndex = random.nextInt(processes.size());
        if (draw < 40) {
            workload.applyRandomChange();
        } else if (draw < 48) {
            processes.set(processIndex, createProcess()).kill();
        } else if (draw < 56) {
            processes.get(processIndex).stall(random.nextInt(150));
        } else if (draw < 59) {
            schedulers.set(random.nextInt(schedulers.size()), createScheduler());
        } else if (draw < 65) {
            simulatedWarehouse.advanceClock(Duration.ofMinutes(random.nextInt(random.nextInt(3) == 0 ? 240 : 40)));
        } else if (draw < 95) {
            Table table = simulatedWarehouse
                    .getCatalog()
                    .getTables()
                    .get(random.nextInt(
                            simulatedWarehouse.getCatalog().getTables().size()));
            submitJob(
                    workers.get(random.nextInt(workers.size())),
                    createMaintenanceJob(random.nextBoolean() ? Job.Kind.TIDY : Job.Kind.COLLECT, table));
        } else if (draw < 115) {
            simulatedWarehouse.store.applyDelayedWrite();
        } else if (draw < 120) {
            Invariants.assertReadableVersionsAreComplete(
                    simulatedWarehouse,
                    SimulatedWarehouse.TIME_TRAVEL
                            .multipliedBy(random.nextInt(3))
                            .dividedBy(2),
                    hasClockSkew);
        } else if (draw < 125) {
            processes.get(processIndex).clock.setOffset(chooseSkew());
        }
    }

    private void runStep(int step) {
        simulatedWarehouse.advanceClock(Duration.ofMillis(100));
        if (step % 10 == 0) {
            workers.stream()
                    .filter(worker -> !worker.isStalled())
                    .forEach(worker -> network.send(new WorkerStatus(worker.name, 1, worker.getUnfinishedJobIds())));
            workload.getFeeds().forEach(feed -> submitLoad(loaders.get(random.nextInt(loaders.size())), feed));
        }
        if (step % 50 == 0) {
            schedulers.forEach(SimulatedScheduler::reconcile);
        }
        for (int deliveries = random.nextInt(5); deliveries > 0; deliveries--) {
            network.receive().ifPresent(this::deliver);
        }
        schedulers.forEach(scheduler -> scheduler.decide().forEach(network::send));
        Stream.concat(loaders.stream(), workers.stream())
                .filter(process -> random.nextInt(4) > 0)
                .forEach(SimulatedProcess::runStep);
    }

    private void deliver(BusMessage message) {
        schedulers.forEach(scheduler -> scheduler.receive(message));
        if (message instanceof SimulatedCommitNotification notification) {
            Stream.concat(loaders.stream(), workers.stream())
                    .filter(process -> !process.isStalled())
                    .forEach(process -> notification.deliverTo(process.warehouse));
        } else if (message instanceof Job job) {
            workers.stream()
                    .filter(worker -> worker.name.equals(job.worker()))
                    .forEach(worker -> submitJob(worker, job));
        }
    }

    private void submitJob(SimulatedProcess worker, Job job) {
        worker.submit(
                job.id(),
                () -> network.send(simulatedWarehouse
                        .createJobRunner(worker.warehouse, worker.clock)
                        .runJob(job, simulatedWarehouse.createRows())));
    }

    private void submitLoad(SimulatedProcess loader, String feed) {
        Table table = simulatedWarehouse.getTable(feed);
        loader.submit(feed, () -> {
            try {
                new SimulatedLoader(loader.warehouse, table).load(simulatedWarehouse.getLandingFiles(feed));
            } catch (FreshetException e) {
                assertThat(e.code()).isIn(ErrorCode.STORE_UNAVAILABLE, ErrorCode.DAMAGED_DATA);
            }
        });
    }

    private boolean hasConverged() {
        return simulatedWarehouse.getCatalog().getTables().stream().allMatch(table -> {
            if (MaintenancePlanner.isRestorationDue(
                    simulatedWarehouse.getCatalog(),
                    table,
                    other -> simulatedWarehouse.getLog(other.name()).fetchLatest())) {
                return false;
            }
            if (table.findFeed().isPresent()) {
                return SimulatedLoader.findPendingFiles(
                                FileRecordStore.createUncached(simulatedWarehouse.store)
                                        .openRecords(simulatedWarehouse
                                                .getLog(table.name())
                                                .fetchLatest()),
                                simulatedWarehouse.getLandingFiles(table.name()))
                        .isEmpty();
            }
            Propagation propagation = simulatedWarehouse.getPropagation(table.name());
            return propagation.findStaleRanges().isEmpty() && !propagation.needsMetadataCommit();
        });
    }

    private MemoryStore.RequestFault chooseFault() {
        if (!actorScheduler.isInActor()) {
            return MemoryStore.RequestFault.NONE;
        }
        if (random.nextInt(3) == 0) {
            actorScheduler.yieldToScheduler();
        }
        MemoryStore.RequestFault[] faults = MemoryStore.RequestFault.values();
        return injectsFaults && random.nextInt(25) == 0
                ? faults[random.nextInt(faults.length)]
                : MemoryStore.RequestFault.NONE;
    }

    private SimulatedScheduler createScheduler() {
        return new SimulatedScheduler(
                "scheduler" + ++nextId, simulatedWarehouse, new SkewedClock(simulatedWarehouse.clock, chooseSkew()));
    }

    private Duration chooseSkew() {
        return Duration.ofSeconds(hasClockSkew ? random.nextLong(-MAX_SKEW_SECONDS, MAX_SKEW_SECONDS) : 0);
    }

    private SimulatedProcess createProcess() {
        SkewedClock clock = new SkewedClock(simulatedWarehouse.clock, chooseSkew());
        Warehouse warehouse = simulatedWarehouse.startProcess(clock);
        warehouse.addListener(new LogListener() {
            @Override
            public void onCommitted(Directory directory) {
                for (Commit commit : warehouse
                        .getLog(directory.tableId())
                        .readCommits(directory.version() - 1, directory.version())) {
                    network.send(new SimulatedCommitNotification(directory.tableId(), commit));
                    commit.changes().forEach(change -> committedChangeTypes.add(change.getClass()));
                    if (rule == StalenessRule.MAKE) {
                        commit.getChanges(Change.MarkComputed.class)
                                .forEach(computed -> applyMakeRule(warehouse, directory.tableId(), computed.ranges()));
                    }
                }
            }
        });
        return new SimulatedProcess("process" + ++nextId, warehouse, clock, actorScheduler);
    }

    /** The make rule: the ranges count as newer than all that their sources have committed so far. */
    private static void applyMakeRule(Warehouse warehouse, String tableId, TimeRanges ranges) {
        Catalog catalog = warehouse.getCatalogLog().getCached();
        TableLog log = warehouse.getLog(tableId);
        SourceVector now = Propagation.of(
                        catalog,
                        catalog.findTableById(tableId).orElseThrow(),
                        log.getCached(),
                        warehouse::fetchReadable)
                .getVector();
        log.commit(head -> Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.AdvanceVectors(ranges, now))));
    }

    private Job createMaintenanceJob(Job.Kind kind, Table table) {
        return new Job(
                "chore" + ++nextId,
                "",
                kind,
                table.id(),
                simulatedWarehouse.getCatalog().getVersion(),
                TimeRanges.NONE,
                Duration.ZERO);
    }
}
