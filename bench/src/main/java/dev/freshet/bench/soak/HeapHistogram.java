package dev.freshet.bench.soak;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a JVM's heap holds after a full collection. */
public record HeapHistogram(Map<String, Long> bytesByClass) {
    /** A line of the histogram: rank, instances, bytes, class. */
    private static final Pattern LINE = Pattern.compile("(?m)^ *\\d+: +\\d+ +(\\d+) +(\\S+)");

    public static HeapHistogram of(long pid) throws IOException, InterruptedException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process process = new ProcessBuilder(jcmd, Long.toString(pid), "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        String histogram = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("jcmd failed: " + histogram);
        }
        return new HeapHistogram(LINE.matcher(histogram)
                .results()
                .collect(Collectors.toMap(line -> line.group(2), line -> Long.parseLong(line.group(1)), Long::sum)));
    }

    public long getTotalBytes() {
        return bytesByClass.values().stream().mapToLong(Long::longValue).sum();
    }

    List<Map.Entry<String, Long>> findLargestGrowth(HeapHistogram before, int classes) {
        return bytesByClass.entrySet().stream()
                .map(now ->
                        Map.entry(now.getKey(), now.getValue() - before.bytesByClass.getOrDefault(now.getKey(), 0L)))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(classes)
                .toList();
    }
}
