package dev.freshet.bench.footprint;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Cluster;
import dev.freshet.testkit.Cluster.Service;
import dev.freshet.testkit.EventSubscriber;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster's store requests and Kafka messages, from the services' own metrics. No client reads meanwhile. */
public final class RequestsScenario implements Scenario {
    private static final Pattern COUNT = Pattern.compile(
            "^freshet_(store_requests|messages_sent|messages_received)(?:_seconds_count|_total)\\{(.*)} (\\S+)$",
            Pattern.MULTILINE);

    /** For the checks, events and cursors that follow an update. */
    private static final Duration SETTLE_TIME = Duration.ofSeconds(5);

    @Override
    public String getName() {
        return "requests";
    }

    @Override
    public String getDescription() {
        return "Store requests and messages for a file and for an idle minute; needs minio (files=60 idle=60 propagators=1)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int files = options.getInt("files", 60);
        List<Path> live = Polls.generateFiles(1, 1, files);
        try (Cluster cluster = Polls.defineTables(new Cluster()).start();
                EventSubscriber subscriber = new EventSubscriber(cluster.getKafkaAddress())) {
            for (int more = options.getInt("propagators", 1) - 1; more > 0; more--) {
                cluster.launchReplica(Service.PROPAGATOR).awaitReady();
            }
            IdleUsage.processOneFile(cluster);
            Thread.sleep(SETTLE_TIME.toMillis());
            Counts start = Counts.of(cluster);
            Thread.sleep(options.getLong("idle", 60) * 1000);
            Counts afterIdle = Counts.of(cluster);
            for (Path file : live) {
                long before = countUpdates(subscriber);
                Polls.landFile(cluster, file);
                Await.until("the third level changed", () -> countUpdates(subscriber) > before);
            }
            Thread.sleep(SETTLE_TIME.toMillis());
            Counts afterFiles = Counts.of(cluster);
            Map<String, Double> idle = new TreeMap<>();
            Map<String, Double> perFile = new TreeMap<>();
            for (String label : afterFiles.values().keySet()) {
                double perMinute = afterIdle.getIncrease(start, label) / afterIdle.getMinutesSince(start);
                idle.put(label, perMinute);
                perFile.put(
                        label,
                        (afterFiles.getIncrease(afterIdle, label) - perMinute * afterFiles.getMinutesSince(afterIdle))
                                / files);
            }
            printCounts(idle, "an idle minute", report);
            printCounts(perFile, "a file", report);
        }
    }

    private static long countUpdates(EventSubscriber subscriber) {
        return subscriber.pollEvents().stream()
                .filter(event -> event.matches("table.updated", "region_1h"))
                .count();
    }

    private static void printCounts(Map<String, Double> counts, String unit, BenchReport report) {
        counts.forEach((label, count) -> {
            if (count >= 0.1) {
                report.printFigure(label, count, "in " + unit);
            }
        });
    }

    /** Each metric in all, and by service and tags. */
    private record Counts(long nanoTime, Map<String, Double> values) {
        static Counts of(Cluster cluster) {
            Map<String, Double> values = new TreeMap<>();
            for (Service service : Service.values()) {
                for (Cluster.Replica replica : cluster.getReplicas(service)) {
                    Matcher matcher = COUNT.matcher(
                            replica.api().get("/q/metrics").requireSuccess().text());
                    while (matcher.find()) {
                        String metric = matcher.group(1).replace('_', ' ');
                        String tags = matcher.group(2).replaceAll("\\w+=|\"", "");
                        double value = Double.parseDouble(matcher.group(3));
                        values.merge(metric, value, Double::sum);
                        values.merge(metric + ", " + service + " " + tags, value, Double::sum);
                    }
                }
            }
            return new Counts(System.nanoTime(), values);
        }

        double getIncrease(Counts earlier, String label) {
            return values.getOrDefault(label, 0.0) - earlier.values.getOrDefault(label, 0.0);
        }

        double getMinutesSince(Counts earlier) {
            return (nanoTime - earlier.nanoTime) / 60e9;
        }
    }
}
