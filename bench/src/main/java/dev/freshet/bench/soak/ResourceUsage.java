package dev.freshet.bench.soak;

import dev.freshet.testkit.Server;
import java.io.File;
import java.io.IOException;
import java.util.LongSummaryStatistics;
import java.util.Objects;

/** A server's resource use at one instant. Linux only. */
record ResourceUsage(
        HeapHistogram heap,
        long residentBytes,
        long openFiles,
        long threads,
        long liveObjects,
        long storedObjects,
        long storedBytes) {

    static ResourceUsage of(Server server) throws IOException, InterruptedException {
        long pid = server.process().pid();
        LongSummaryStatistics stored = summarizeFileSizes(
                server.getLandingDirectory().resolve(".freshet/store").toFile());
        return new ResourceUsage(
                HeapHistogram.of(pid),
                server.process().getResidentBytes(),
                listEntries(new File("/proc/" + pid + "/fd")).length,
                listEntries(new File("/proc/" + pid + "/task")).length,
                (Long) server.queryRow("SELECT sum(objects)::BIGINT FROM system.tables")
                        .get(0),
                stored.getCount(),
                stored.getSum());
    }

    @Override
    public String toString() {
        return "heap %.1f MB, resident %.0f MB, %d open files, %d threads, %d live objects, %d stored in %.1f MB"
                .formatted(
                        heap.getTotalBytes() / 1e6,
                        residentBytes / 1e6,
                        openFiles,
                        threads,
                        liveObjects,
                        storedObjects,
                        storedBytes / 1e6);
    }

    /** Unlike {@code Files.walk}, it tolerates files that are deleted meanwhile. */
    private static LongSummaryStatistics summarizeFileSizes(File directory) {
        LongSummaryStatistics sizes = new LongSummaryStatistics();
        for (File entry : listEntries(directory)) {
            if (entry.isDirectory()) {
                sizes.combine(summarizeFileSizes(entry));
            } else {
                sizes.accept(entry.length());
            }
        }
        return sizes;
    }

    private static File[] listEntries(File directory) {
        return Objects.requireNonNullElse(directory.listFiles(), new File[0]);
    }
}
