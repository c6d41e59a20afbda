package dev.freshet.bench.soak;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;

/**
 * Keeps a server under a light mixed load, and measures resource growth.
 *
 * <p>The first third of the run fills the caches and the retention windows. The second and the last are compared: at
 * the default length each includes one whole garbage collection, which runs every ten minutes.
 */
public final class SoakScenario implements Scenario {
    private static final int PARTS = 3;

    private record Gauge(String label, ToDoubleFunction<ResourceUsage> value) {}

    private static final List<Gauge> GAUGES = List.of(
            new Gauge("heap after collection, MB", usage -> usage.heap().getTotalBytes() / 1e6),
            new Gauge("resident memory, MB", usage -> usage.residentBytes() / 1e6),
            new Gauge("open files", ResourceUsage::openFiles),
            new Gauge("threads", ResourceUsage::threads),
            new Gauge("objects that hold live rows", ResourceUsage::liveObjects),
            new Gauge("objects in the store, with logs and garbage", ResourceUsage::storedObjects),
            new Gauge("bytes in the store, MB", usage -> usage.storedBytes() / 1e6));

    private record Part(List<ResourceUsage> samples, Samples live, Samples queries, Samples cpu) {
        Part() {
            this(new ArrayList<>(), new Samples(), new Samples(), new Samples());
        }

        double getMean(Gauge gauge) {
            return samples.stream().mapToDouble(gauge.value()).average().orElseThrow();
        }

        HeapHistogram getLastHeap() {
            return samples.get(samples.size() - 1).heap();
        }
    }

    @Override
    public String getName() {
        return "soak";
    }

    @Override
    public String getDescription() {
        return "Memory, open files, objects and latency under a light mixed load (minutes=30 files=40, a minute)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int minutes = options.getInt("minutes", 30);
        int files = options.getInt("files", 40);
        if (minutes < PARTS || files < 1) {
            throw new IllegalArgumentException("A soak needs at least " + PARTS + " minutes and one file a minute.");
        }
        List<Part> parts = List.of(new Part(), new Part(), new Part());
        try (Server server = new Server()) {
            SoakWorkload workload = new SoakWorkload(server);
            for (int minute = 0; minute < minutes; minute++) {
                Part part = parts.get(minute * PARTS / minutes);
                runOneMinute(server, workload, files, part);
                ResourceUsage usage = ResourceUsage.of(server);
                part.samples().add(usage);
                report.printLine("minute " + (minute + 1), usage.toString());
            }
            workload.requireCorrectResults();
        }
        compare(parts.get(1), parts.get(2), report);
    }

    private static void runOneMinute(Server server, SoakWorkload workload, int files, Part part) throws Exception {
        Duration used = server.process().getCpuTime();
        long start = System.nanoTime();
        for (int file = 1; file <= files; file++) {
            part.live().add(Samples.measureMillis(workload::landLiveFile));
            part.queries().add(Samples.measureMillis(workload::query));
            workload.runPeriodicAction();
            LockSupport.parkNanos(start + Duration.ofMinutes(file).toNanos() / files - System.nanoTime());
        }
        part.cpu().add(100.0 * server.process().getCpuTime().minus(used).toNanos() / (System.nanoTime() - start));
    }

    private static void compare(Part early, Part late, BenchReport report) {
        report.printLine("", "%12s %12s".formatted("second third", "last third"));
        GAUGES.forEach(gauge -> printRow(report, gauge.label(), early.getMean(gauge), late.getMean(gauge)));
        printRow(
                report,
                "live file, median ms",
                early.live().getMedian(),
                late.live().getMedian());
        printRow(
                report,
                "live file, p95 ms",
                early.live().getPercentile(95),
                late.live().getPercentile(95));
        printRow(
                report,
                "query, median ms",
                early.queries().getMedian(),
                late.queries().getMedian());
        printRow(report, "CPU, % of a core", early.cpu().getMedian(), late.cpu().getMedian());
        late.getLastHeap()
                .findLargestGrowth(early.getLastHeap(), 8)
                .forEach(grown ->
                        report.printLine("heap gained, kB", grown.getValue() / 1000 + " in " + grown.getKey()));
    }

    private static void printRow(BenchReport report, String label, double early, double late) {
        report.printLine(label, "%,12.1f %,12.1f  %.2fx".formatted(early, late, late / early));
    }
}
