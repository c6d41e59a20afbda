package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.time.TimeRanges;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UpdatesTest extends InterleavingFixture {
    @BeforeEach
    void createRawTable() {
        warehouse.define(SimulatedTable.raw("b"));
    }

    @Test
    void stopsCascadeAtUnchangedResult() {
        warehouse.define(SimulatedTable.derived("even", Formula.evenOnly("b")));
        warehouse.define(SimulatedTable.derived("d", Formula.copy("even")));
        load("b", "one", row(1, 2));
        update("even", "d");
        load("b", "two", row(1.5, 3));
        update("even");
        assertThat(findStaleRanges("d")).isEqualTo(TimeRanges.NONE);
    }

    @Test
    void isolatesFailingPartition() {
        warehouse.define(SimulatedTable.derived("strict", Formula.strict("b")));
        load("b", "good", row(40, 1));
        update("strict");
        load("b", "mixed", row(3, 2), row(40.5, Formula.INVALID_VALUE), row(41, 3), row(900, 4));
        update("strict");
        assertThat(warehouse.readRows("strict")).containsExactly(row(3, 2), row(40, 1), row(41, 3), row(900, 4));
        assertThat(warehouse.getPropagation("strict").findFailingRanges()).isEqualTo(hours(40, 41));
        assertThat(warehouse.getPropagation("strict").findError().orElseThrow()).contains("poison");

        load("b", "mixed", row(40.5, 5));
        assertThat(warehouse.getPropagation("strict").findFailingRanges())
                .as("a change is worth a new try")
                .isEqualTo(TimeRanges.NONE);
        update("strict");
        assertEqualsRecomputation("strict");
        assertThat(warehouse.getPropagation("strict").findError()).isEmpty();
    }

    @Test
    void servesOldRevisionUntilDraftIsComplete() {
        warehouse.define(SimulatedTable.derived("s", Formula.copy("b")));
        load("b", "one", row(1, 1), row(2, 2));
        update("s");
        warehouse.define(SimulatedTable.derived("s", Formula.copy("b").plus(10)));
        runJob(Job.Kind.UPDATE, "s", TimeRanges.from(hour(2)), () -> {});
        assertThat(warehouse.readRows("s")).containsExactly(row(1, 1), row(2, 2));
        runJob(Job.Kind.UPDATE, "s", TimeRanges.before(hour(2)), () -> {});
        assertThat(warehouse.readRows("s")).containsExactly(row(1, 11), row(2, 12));
    }

    @Test
    void propagatesLateRowThroughRunningBalance() {
        warehouse.define(SimulatedTable.derived("balance", Formula.balance("b", "balance")));
        load("b", "days", row(1, 1), row(25, 2), row(49, 4));
        update("balance");
        load("b", "late", row(2, 100));
        update("balance");
        assertThat(warehouse.readRows("balance")).containsExactly(row(0, 101), row(24, 103), row(48, 107));
    }

    @Test
    void limitsSafeEdgeToCurrentRangesWithSafeSources() {
        warehouse.define(SimulatedTable.derived("s", Formula.sums("b", Formula.HOURS)));
        load("b", "one", row(1, 1), row(20.5, 1));
        update("s");
        assertThat(warehouse.getLog("s").fetchLatest().marks().safeEdge()).contains(hour(8));
        load("b", "two", row(10, 1), row(40, 1));
        runJob(Job.Kind.UPDATE, "s", hours(40, 41), () -> {});
        assertThat(warehouse.getLog("s").fetchLatest().marks().safeEdge()).contains(hour(10));
    }
}
