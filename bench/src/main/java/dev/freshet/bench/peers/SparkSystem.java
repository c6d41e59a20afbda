package dev.freshet.bench.peers;

import dev.freshet.bench.polls.BenchmarkedSystem;
import dev.freshet.bench.polls.Polls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Spark in local mode, warmed by a backfill of some files. It cannot correct a file, its upper levels hold partial
 * rows that a reader must sum, and its live time ends when the third level is written, with no query.
 */
final class SparkSystem implements BenchmarkedSystem {
    private static final int WARM_UP_FILES = 24;

    private final PeerProcess spark;

    SparkSystem() throws IOException {
        Stream<String> opens = Stream.of("lang", "lang.invoke", "nio", "util", "net")
                .map(name -> "--add-opens=java.base/java." + name + "=ALL-UNNAMED");
        Stream<String> rest = Stream.of(
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
                "-Xmx4g",
                "-XX:+UseParallelGC",
                "-cp",
                Files.readString(PeerProcess.SOURCES.resolve("spark/target/classpath")),
                PeerProcess.SOURCES.resolve("spark/SparkPeer.java").toString());
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString());
        spark = new PeerProcess(
                Stream.of(java, opens, rest).flatMap(Function.identity()).toArray(String[]::new));
        backfill(Polls.generateFiles(0, 5, WARM_UP_FILES));
    }

    @Override
    public void backfill(List<Path> files) throws IOException {
        spark.sendCommand("backfill " + spark.linkFiles(files));
    }

    @Override
    public void loadLiveFile(Path file, Instant minute) throws IOException {
        spark.sendCommand("live " + file);
    }

    @Override
    public List<Long> queryTotals() throws IOException {
        return spark.queryNumbers("totals");
    }

    @Override
    public void close() {
        spark.close();
    }
}
