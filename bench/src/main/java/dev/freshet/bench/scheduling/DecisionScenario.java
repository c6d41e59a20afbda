package dev.freshet.bench.scheduling;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import java.util.List;

/** The real time that the scheduler takes to process a commit and decide, in a large simulated warehouse. */
public final class DecisionScenario implements Scenario {
    private static final int TRACKS = 8;

    @Override
    public String getName() {
        return "decision";
    }

    @Override
    public String getDescription() {
        return "Time for one scheduling decision, with tracks to spare and in overload (tables=1400)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) {
        int feeds = options.getInt("tables", 1400) * 140 / 400;
        SchedulingWorkload workload = new SchedulingWorkload(WorkloadShape.MIXED, feeds, Duration.ofHours(4), 1);
        double oneTrack = SchedulingSimulator.computeSingleTrackScale(workload);
        for (double load : List.of(0.5, 3.0)) {
            Samples samples = new SchedulingSimulator(
                            workload, SchedulingPolicy.DEFAULT, TRACKS, oneTrack * TRACKS * load)
                    .run()
                    .decisions();
            String label = "%d tables, load %s: ".formatted(workload.getTables().size(), load);
            report.printFigure(label + "median", samples.getMedian() * 1000, "µs");
            report.printWithMaximum(label + "99th percentile of " + samples.size(), samples.getPercentile(99), 1, "ms");
        }
    }
}
