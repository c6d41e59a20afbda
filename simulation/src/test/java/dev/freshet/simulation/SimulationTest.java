package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.directory.Change;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** {@code -Dschedules=N -DfirstSeed=S} makes a longer run, or repeats one schedule. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("firstSeed", 1);
    private static final long SCHEDULES = Long.getLong("schedules", 150);

    /** A strong reference, so that the logger keeps its level. Otherwise every injected fault is logged. */
    private static final java.util.logging.Logger PRODUCT_LOG = java.util.logging.Logger.getLogger("dev.freshet");

    @BeforeAll
    static void disableLogging() {
        PRODUCT_LOG.setLevel(java.util.logging.Level.OFF);
    }

    @Test
    void everyTableConvergesToRecomputation() {
        Set<Class<?>> exercised = ConcurrentHashMap.newKeySet();
        AtomicLong passedCount = new AtomicLong();
        // Schedules share no state, and only one thread of each runs at a time.
        LongStream.range(FIRST_SEED, FIRST_SEED + SCHEDULES).parallel().forEach(seed -> {
            try {
                exercised.addAll(new Simulation(seed, Simulation.StalenessRule.SOURCE_VECTORS).run());
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + " broke an invariant: " + e.getMessage(), e);
            }
            long count = passedCount.incrementAndGet();
            if (count % 1000 == 0) {
                System.out.println(count + " schedules broke no invariant.");
            }
        });
        assertThat(exercised)
                .contains(
                        Change.MarkComputed.class,
                        Change.Publish.class,
                        Change.Expire.class,
                        Change.RestoreFloor.class,
                        Change.Fence.class,
                        Change.SetState.class,
                        Change.AdvanceState.class,
                        Change.DropState.class,
                        Change.DeleteRows.class);
    }

    @Test
    void makeRuleLosesUpdates() {
        assertThatThrownBy(() -> LongStream.rangeClosed(1, 150)
                        .forEach(seed -> new Simulation(seed, Simulation.StalenessRule.MAKE).run()))
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch("from scratch|over its sources");
    }
}
