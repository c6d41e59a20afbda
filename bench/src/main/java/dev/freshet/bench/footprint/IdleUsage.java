package dev.freshet.bench.footprint;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Deployment;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Measures processes that have done some work and now have none. */
final class IdleUsage {
    /** Lets the JIT compiler finish the methods that startup queued. */
    private static final Duration JIT_SETTLE_TIME = Duration.ofSeconds(3);

    private IdleUsage() {}

    /** Takes a file through all three levels, so that every service has loaded its code and opened its engine. */
    static void processOneFile(Deployment deployment) throws IOException {
        Polls.landFile(deployment, Polls.generateFiles(0, 1, 1).get(0));
        Polls.awaitRows(deployment, Polls.ROWS_PER_MINUTE);
    }

    static void measureUsage(
            Map<String, ChildProcess> processes, int maxMegabytes, BenchOptions options, BenchReport report)
            throws InterruptedException {
        Duration idle = Duration.ofSeconds(options.getLong("idle", 10));
        Thread.sleep(JIT_SETTLE_TIME.toMillis());
        Map<String, Duration> before = new TreeMap<>();
        processes.forEach((name, process) -> before.put(name, process.getCpuTime()));
        Thread.sleep(idle.toMillis());
        before.forEach((name, cpuTime) -> {
            ChildProcess process = Objects.requireNonNull(processes.get(name));
            report.printWithMaximum(name + ", idle memory", process.getResidentBytes() / 1e6, maxMegabytes, "MB");
            report.printFigure(
                    name + ", idle CPU",
                    100.0 * process.getCpuTime().minus(cpuTime).toMillis() / idle.toMillis(),
                    "% of a core");
        });
    }
}
