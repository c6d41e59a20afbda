package dev.freshet.bench.feeds;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.soak.HeapHistogram;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** The heap of all five services in one process, after few files and after many. Loaded files are deleted, as a sender would. */
public final class FileRecordsScenario implements Scenario {
    private static final int FILES_PER_ROUND = 10_000;

    /** More than the versions that a table's log caches, so that both measurements follow the same live traffic. */
    private static final int LIVE_FILE_COUNT = 20;

    @Override
    public String getName() {
        return "file-records";
    }

    @Override
    public String getDescription() {
        return "The heap after many files, against that after 10,000 (files=1000000; takes minutes)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int roundCount = options.getInt("files", 1_000_000) / FILES_PER_ROUND;
        try (Server server = SensorFeed.defineTable(new Server(), "readings").start()) {
            Path directory =
                    Files.createDirectories(server.getLandingDirectory().resolve("readings"));
            loadFiles(server, directory, 0, FILES_PER_ROUND);
            double firstHeap = measureHeap(server, directory, FILES_PER_ROUND);
            long fileCount = FILES_PER_ROUND + LIVE_FILE_COUNT;
            for (int round = 1; round < roundCount; round++, fileCount += FILES_PER_ROUND) {
                loadFiles(server, directory, fileCount, FILES_PER_ROUND);
            }
            double lastHeap = measureHeap(server, directory, fileCount);
            SensorFeed.requireRows(server, "readings", fileCount + LIVE_FILE_COUNT);
            report.printFigure("heap after " + FILES_PER_ROUND + " files", firstHeap, "MB");
            report.printFigure("heap after " + roundCount * FILES_PER_ROUND + " files", lastHeap, "MB");
            report.printWithMaximum("ratio", lastHeap / firstHeap, 1.2, "x");
        }
    }

    private static double measureHeap(Server server, Path directory, long firstIndex) throws Exception {
        for (int i = 0; i < LIVE_FILE_COUNT; i++) {
            loadFiles(server, directory, firstIndex + i, 1);
        }
        return (double) HeapHistogram.of(server.process().pid()).getTotalBytes() / 1e6;
    }

    private static void loadFiles(Server server, Path directory, long firstIndex, int count) throws IOException {
        Path staged = Files.createTempDirectory(server.getLandingDirectory().getParent(), "staged");
        for (long index = firstIndex; index < firstIndex + count; index++) {
            Files.writeString(staged.resolve(index + ".csv"), SensorFeed.HEADER + SensorFeed.generateLines(index, 1));
        }
        Files.move(staged, directory, StandardCopyOption.ATOMIC_MOVE);
        server.api().post("/v1/sync?timeout=10m", Map.of()).requireSuccess();
        for (long index = firstIndex; index < firstIndex + count; index++) {
            Files.delete(directory.resolve(index + ".csv"));
        }
    }
}
