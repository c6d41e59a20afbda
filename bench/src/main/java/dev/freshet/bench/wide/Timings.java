package dev.freshet.bench.wide;

import dev.freshet.bench.Samples;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Server;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** The cost of each operation, in the order of measurement. */
final class Timings {
    /**
     * The cost of one run of an operation.
     *
     * @param millis the median elapsed time
     * @param cpuMillis the server's mean CPU time, which the system counts in steps of 10 ms
     */
    record Cost(double millis, double cpuMillis) {}

    private final Server server;
    private final Map<String, Cost> costs = new LinkedHashMap<>();

    Timings(Server server) {
        this.server = server;
    }

    /** For a repeatable operation. The first run is not measured. */
    void timeAfterWarmUp(String label, int runs, Samples.Action action) throws Exception {
        action.run();
        time(label, runs, action);
    }

    void timeOnce(String label, Samples.Action action) throws Exception {
        time(label, 1, action);
    }

    /** For an operation that starts the server. */
    void timeStartup(String label, Samples.Action action) throws Exception {
        double millis = Samples.measureMillis(action);
        costs.put(label, new Cost(millis, (double) server.process().getCpuTime().toMillis()));
    }

    Map<String, Cost> getCosts() {
        return costs;
    }

    private void time(String label, int runs, Samples.Action action) throws Exception {
        ChildProcess process = server.process();
        Duration before = process.getCpuTime();
        double millis = Samples.of(0, runs, action).getMedian();
        costs.put(label, new Cost(millis, process.getCpuTime().minus(before).toMillis() / (double) runs));
    }
}
