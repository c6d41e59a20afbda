package dev.freshet.bench.scheduling;

import com.google.common.base.Splitter;
import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.model.time.Durations;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The production policy beside FIFO and prioritised EDF, on simulated warehouses of the paper's shape. */
public final class PolicyScenario implements Scenario {
    @Override
    public String getName() {
        return "scheduling";
    }

    @Override
    public String getDescription() {
        return "Simulated staleness beside FIFO and prioritised EDF (hours=4 tracks=4 seed=1 loads=0.5,0.9,1.5"
                + " shapes=mixed,..; to try other policies: chop longestWait patience lendAfter)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) {
        int tracks = options.getInt("tracks", 4);
        SchedulingPolicy policy = parsePolicy(options);
        double worstAgainstFifo = 0;
        double worstAgainstBest = 0;
        report.printLine(
                "weighted staleness beyond an idle system's, in seconds", "Freshet     FIFO      EDF  /FIFO  /best");
        for (WorkloadShape shape : parseShapes(options)) {
            SchedulingWorkload workload = new SchedulingWorkload(
                    shape, 140, Duration.ofHours(options.getLong("hours", 4)), options.getLong("seed", 1));
            double oneTrack = SchedulingSimulator.computeSingleTrackScale(workload);
            for (String load : Splitter.on(',').split(options.getString("loads", "0.5,0.9,1.5"))) {
                double scale = oneTrack * tracks * Double.parseDouble(load);
                double[] staleness = Stream.of(
                                new SchedulingSimulator(workload, policy, tracks, scale),
                                new SchedulingSimulator(workload, BaselinePolicies.createFifo(), tracks, scale),
                                new SchedulingSimulator(
                                        workload,
                                        BaselinePolicies.createEarliestDeadlineFirst(workload),
                                        tracks,
                                        scale),
                                SchedulingSimulator.createIdle(workload, policy.partDuration(), scale))
                        .parallel()
                        .mapToDouble(simulator -> simulator.run().staleness())
                        .toArray();
                double[] excess = Arrays.stream(staleness)
                        .map(each -> each - staleness[3])
                        .toArray();
                double againstFifo = excess[0] / excess[1];
                double againstBest = excess[0] / Math.min(excess[1], excess[2]);
                worstAgainstFifo = Math.max(worstAgainstFifo, Double.parseDouble(load) > 1 ? againstFifo : 0);
                worstAgainstBest = Math.max(worstAgainstBest, againstBest);
                report.printLine(
                        shape.description + ", load " + load,
                        String.format(
                                Locale.ROOT,
                                "%7.1f %8.1f %8.1f %6.2f %6.2f",
                                excess[0],
                                excess[1],
                                excess[2],
                                againstFifo,
                                againstBest));
            }
        }
        report.printWithMaximum("worst in overload, against FIFO", worstAgainstFifo, 0.5, "x");
        report.printWithMaximum("worst on any workload, against the better baseline", worstAgainstBest, 1.05, "x");
    }

    private static List<WorkloadShape> parseShapes(BenchOptions options) {
        List<String> named = Splitter.on(',').omitEmptyStrings().splitToList(options.getString("shapes", ""));
        return named.isEmpty()
                ? List.of(WorkloadShape.values())
                : named.stream()
                        .map(name -> WorkloadShape.valueOf(name.toUpperCase(Locale.ROOT)))
                        .toList();
    }

    private static SchedulingPolicy parsePolicy(BenchOptions options) {
        SchedulingPolicy base = SchedulingPolicy.DEFAULT;
        return new SchedulingPolicy(
                base.ranking(),
                parseDuration(options, "chop", base.partDuration()),
                parseDuration(options, "longestWait", base.maxQueueTime()),
                base.overdueRatio(),
                parseDuration(options, "patience", base.sourceWaitTimeout()),
                Double.parseDouble(options.getString("lendAfter", Double.toString(base.borrowThreshold()))),
                base.maintenanceRatio(),
                BaselinePolicies.NEVER,
                base.minJobTimeout(),
                base.timeTravel());
    }

    private static Duration parseDuration(BenchOptions options, String key, Duration defaultValue) {
        return Durations.parse(options.getString(key, Durations.format(defaultValue)));
    }
}
