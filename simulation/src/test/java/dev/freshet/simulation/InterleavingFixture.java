package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.update.RowWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;

/** Steps for tests that specify one interleaving. Each step runs in a new process. */
abstract class InterleavingFixture {
    final SimulatedWarehouse warehouse = new SimulatedWarehouse();

    static Instant hour(double hours) {
        return SimulatedWarehouse.START.plusSeconds((long) (hours * 3600));
    }

    static TimeRanges hours(int start, int end) {
        return TimeRanges.between(hour(start), hour(end));
    }

    static SimulatedRow row(double hours, long value) {
        return SimulatedRow.of(hour(hours), value);
    }

    void load(String table, String path, SimulatedRow... rows) {
        warehouse.getLandingFiles(table).put(path, List.of(rows));
        SimulatedLoader loader = new SimulatedLoader(warehouse.startProcess(), warehouse.getTable(table));
        boolean loaded = false;
        while (!loaded) {
            loaded = loader.load(warehouse.getLandingFiles(table));
        }
    }

    void update(String... tables) {
        for (String table : tables) {
            runToCompletion(Job.Kind.UPDATE, table);
        }
    }

    /** Repeats a job until it has no more work. */
    void runToCompletion(Job.Kind kind, String table) {
        JobEnded.Result result = JobEnded.Result.MORE;
        while (result == JobEnded.Result.MORE) {
            result = runJob(kind, table, TimeRanges.ALL, () -> {});
        }
        assertThat(result).isEqualTo(JobEnded.Result.DONE);
    }

    /** Runs a job once. {@code concurrentAction} runs after the job first writes rows and before it commits them. */
    JobEnded.Result runJob(Job.Kind kind, String table, TimeRanges ranges, Runnable concurrentAction) {
        Deque<Runnable> pendingAction = new ArrayDeque<>(List.of(concurrentAction));
        RowWriter interrupted = new RowWriter() {
            @Override
            public UpdateResult computeRanges(
                    Propagation pinned, TimeRanges computed, Optional<SourceDeltas> gains, Duration queued) {
                return then(warehouse.createRows().computeRanges(pinned, computed, gains, queued));
            }

            @Override
            public List<DataObject> rewriteObjects(
                    Table rewritten,
                    Directory base,
                    List<DataObject> objects,
                    TimeRanges kept,
                    NavigableSet<Long> excludedPaths) {
                return then(warehouse.createRows().rewriteObjects(rewritten, base, objects, kept, excludedPaths));
            }

            @Override
            public OptionalDouble estimateIncrement(Propagation pinned, TimeRanges computed, SourceDeltas deltas) {
                return warehouse.createRows().estimateIncrement(pinned, computed, deltas);
            }

            @Override
            public Optional<UpdateResult> buildState(Propagation pinned, TimeRanges coverage, Duration queueTime) {
                return warehouse
                        .createRows()
                        .buildState(pinned, coverage, queueTime)
                        .map(this::then);
            }

            @Override
            public UpdateResult advanceState(
                    Propagation pinned,
                    TimeRanges coverage,
                    Map<String, TableDelta> deltas,
                    long maxRowsRead,
                    Duration queueTime) {
                return then(warehouse.createRows().advanceState(pinned, coverage, deltas, maxRowsRead, queueTime));
            }

            private <T> T then(T result) {
                Optional.ofNullable(pendingAction.poll()).ifPresent(Runnable::run);
                return result;
            }
        };
        Job job = new Job(
                "job",
                "worker",
                kind,
                warehouse.getTable(table).id(),
                warehouse.getCatalog().getVersion(),
                ranges,
                Duration.ZERO);
        return warehouse
                .createJobRunner(warehouse.startProcess())
                .runJob(job, interrupted)
                .result();
    }

    TimeRanges findStaleRanges(String table) {
        return warehouse.getPropagation(table).findStaleRanges();
    }

    void assertEqualsRecomputation(String table) {
        assertThat(warehouse.readRows(table)).isNotEmpty().isEqualTo(warehouse.recomputeRows(table));
    }
}
