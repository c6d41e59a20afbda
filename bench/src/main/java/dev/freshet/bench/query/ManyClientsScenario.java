package dev.freshet.bench.query;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** Clients that query without pause while a backfill runs. */
public final class ManyClientsScenario implements Scenario {
    private static final List<String> QUERIES = List.of(
            Polls.TOTALS,
            "SELECT slot, max(cpu) FROM router_5m WHERE router = 'router7' GROUP BY 1 ORDER BY 1",
            "SELECT iface, avg(cpu) FROM polls WHERE polled_at < '2025-03-01 00:05:00' GROUP BY 1",
            "SELECT state, count(*) FROM system.files GROUP BY 1");

    @Override
    public String getName() {
        return "many-clients";
    }

    @Override
    public String getDescription() {
        return "Clients that query concurrently during a backfill (clients=64 files=96)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int clients = options.getInt("clients", 64);
        List<Path> files = Polls.generateFiles(0, 5, options.getInt("files", 96));
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try (Server server = Polls.defineTables(new Server()).start()) {
            server.sync();
            AtomicBoolean loading = new AtomicBoolean(true);
            Queue<Double> latencies = new ConcurrentLinkedQueue<>();
            Queue<String> errors = new ConcurrentLinkedQueue<>();
            List<Future<?>> running = new ArrayList<>();
            for (int client = 0; client < clients; client++) {
                String sql = QUERIES.get(client % QUERIES.size());
                running.add(threads.submit(() -> {
                    while (loading.get()) {
                        latencies.add(Samples.measureMillis(() -> {
                            ApiResponse reply = server.api().post("/v1/query", Map.of("sql", sql));
                            if (reply.status() != 200) {
                                errors.add(reply.toString());
                            }
                        }));
                    }
                    return null;
                }));
            }
            double backfill = Samples.measureMillis(() -> {
                for (Path file : files) {
                    Polls.landFile(server, file);
                }
                Polls.awaitRows(server, 5L * files.size() * Polls.ROWS_PER_MINUTE);
            });
            loading.set(false);
            for (Future<?> client : running) {
                client.get();
            }
            Samples samples = new Samples();
            latencies.forEach(samples::add);
            report.printFigure("Backfill of " + files.size() + " files", backfill / 1000, "s");
            report.printFigure("Queries from " + clients + " clients", samples, "ms");
            report.printWithMaximum("Errors", errors.size(), 0, "");
            errors.stream().distinct().limit(3).forEach(error -> report.printLine("", error));
        } finally {
            threads.shutdownNow();
        }
    }
}
