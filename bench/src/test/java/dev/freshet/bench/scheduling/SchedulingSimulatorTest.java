package dev.freshet.bench.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The simulator has its own clock, so these figures are the same on any machine. */
class SchedulingSimulatorTest {
    private static final int TRACKS = 2;

    private final SchedulingWorkload workload =
            new SchedulingWorkload(WorkloadShape.MIXED, 20, Duration.ofMinutes(30), 1);
    private final double overload = 1.5 * TRACKS * SchedulingSimulator.computeSingleTrackScale(workload);

    @Test
    void halvesExcessStalenessOfFifoInOverload() {
        double idle = SchedulingSimulator.createIdle(workload, SchedulingPolicy.DEFAULT.partDuration(), overload)
                .run()
                .staleness();

        assertThat(measureStaleness(SchedulingPolicy.DEFAULT) - idle)
                .isPositive()
                .isLessThan((measureStaleness(BaselinePolicies.createFifo()) - idle) / 2);
    }

    @Test
    void isDeterministic() {
        double first = measureStaleness(SchedulingPolicy.DEFAULT);

        assertThat(measureStaleness(SchedulingPolicy.DEFAULT)).isEqualTo(first);
    }

    private double measureStaleness(SchedulingPolicy policy) {
        return new SchedulingSimulator(workload, policy, TRACKS, overload).run().staleness();
    }
}
