package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommitOutcomesTest extends InterleavingFixture {
    private static final Duration LONG_PAUSE = Duration.ofHours(1);

    @BeforeEach
    void createRawTable() {
        warehouse.define(SimulatedTable.raw("b"));
        load("b", "first", row(0, 1));
    }

    @Test
    void commitsOnceWhenResponseIsLost() {
        long before = warehouse.getLog("b").fetchLatest().version();
        assertThat(commitWithFaults(MemoryStore.RequestFault.RESPONSE_LOST))
                .isInstanceOf(CommitOutcome.Committed.class);
        assertThat(warehouse
                        .startProcess()
                        .getLog(warehouse.getTable("b"))
                        .fetchLatest()
                        .version())
                .isEqualTo(before + 1);
    }

    @Test
    void reportsUnknownOutcomeForDelayedWrite() {
        long before = warehouse.getLog("b").fetchLatest().version();
        assertThat(commitWithFaults(
                        MemoryStore.RequestFault.DELAYED,
                        MemoryStore.RequestFault.REJECTED,
                        MemoryStore.RequestFault.REJECTED))
                .isInstanceOf(CommitOutcome.Unknown.class);
        warehouse.store.applyDelayedWrite();
        assertThat(warehouse.getLog("b").fetchLatest().version()).isEqualTo(before + 1);
    }

    @Test
    void rejectsCommitToGarbageCollectedVersion() {
        TableLog reader = warehouse.startProcess().getLog(warehouse.getTable("b"));
        long versionBeforePause = reader.fetchLatest().version();
        CommitOutcome outcome = warehouse
                .startProcess()
                .getLog(warehouse.getTable("b"))
                .commit(head -> {
                    IntStream.range(1, 70).forEach(file -> load("b", "file" + file, row(file, 1)));
                    collectAfterPause();
                    return Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetBacklog(true)));
                });
        assertThat(outcome).isInstanceOf(CommitOutcome.Unknown.class);
        assertThat(reader.fetchLatest().version()).isGreaterThan(versionBeforePause + 69);
        assertThat(reader.fetchLatest().marks().hasBacklog()).isFalse();
    }

    @Test
    void rejectsCommitOfGarbageCollectedObject() {
        warehouse.define(SimulatedTable.derived("s", Formula.copy("b")));
        JobEnded.Result result = runJob(Job.Kind.UPDATE, "s", TimeRanges.ALL, () -> {
            for (int round = 0; round < 2; round++) {
                warehouse.advanceClock(LONG_PAUSE);
                runToCompletion(Job.Kind.COLLECT, "s");
            }
            assertThat(warehouse.store.list(
                            DataObject.getKeyPrefix(warehouse.getTable("s").id())))
                    .isEmpty();
        });
        assertThat(result).isEqualTo(JobEnded.Result.MORE);
        update("s");
        assertEqualsRecomputation("s");
    }

    @Test
    void readsOldVersionsOnlyWithinTimeTravelWindow() {
        Instant then = warehouse.now();
        warehouse.advanceClock(Duration.ofMinutes(1));
        load("b", "first", row(0, 2));
        warehouse.advanceClock(SimulatedWarehouse.TIME_TRAVEL.minusMinutes(1));
        runToCompletion(Job.Kind.COLLECT, "b");
        assertThat(SimulatedRow.selectVisible(
                        warehouse.rowStore.read(
                                warehouse.getLog("b").getAsOf(then).published(), TimeRanges.ALL),
                        TimeRanges.ALL))
                .containsExactly(row(0, 1));

        collectAfterPause();
        assertThat(warehouse.store.list(
                        DataObject.getKeyPrefix(warehouse.getTable("b").id())))
                .hasSize(1);
        assertThatThrownBy(() -> warehouse.getLog("b").getAsOf(then))
                .hasMessageContaining("before the time-travel window");
    }

    private void collectAfterPause() {
        warehouse.advanceClock(LONG_PAUSE);
        runToCompletion(Job.Kind.COLLECT, "b");
    }

    /** Commits while the store applies {@code faults} to the requests, starting with the log entry's first write. */
    private CommitOutcome commitWithFaults(MemoryStore.RequestFault... faults) {
        Deque<MemoryStore.RequestFault> planned = new ArrayDeque<>(List.of(faults));
        return warehouse.getLog("b").commit(head -> {
            warehouse.store.setFaultSource(() -> planned.isEmpty() ? MemoryStore.RequestFault.NONE : planned.poll());
            return Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetBacklog(true)));
        });
    }
}
