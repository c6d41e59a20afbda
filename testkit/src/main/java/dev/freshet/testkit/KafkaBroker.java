package dev.freshet.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;

/** A real Kafka broker on loopback, as a process of its own. */
public final class KafkaBroker implements AutoCloseable {
    private static final String READY_MESSAGE = "Kafka is ready";

    private final TemporaryDirectory directory = TemporaryDirectory.create("broker");
    private final Path data = directory.path().resolve("data");
    private final int port = Ports.allocatePort();
    private final ChildProcess process = new ChildProcess(
            Project.createLauncherCommand(List.of("broker", data.toString(), "--kafka-port", Integer.toString(port))),
            Map.of(),
            directory.path().resolve("broker.log"));

    private KafkaBroker() {}

    public static KafkaBroker start() {
        KafkaBroker broker = new KafkaBroker();
        broker.awaitReady(0);
        return broker;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public ChildProcess process() {
        return process;
    }

    /** Kills it if it runs, and starts it on the same port and data. */
    public void restart() {
        process.kill();
        int logOffset = process.readLog().length();
        process.restart();
        awaitReady(logOffset);
    }

    /** As {@link #restart}, but it comes back as a new cluster with no topics. */
    public void wipe() {
        process.kill();
        Unchecked.call(() -> PathUtils.deleteDirectory(data));
        restart();
    }

    @Override
    public void close() {
        process.close();
        directory.close();
    }

    private void awaitReady(int logOffset) {
        process.waitUntil("Kafka was ready", () -> process.readLog().indexOf(READY_MESSAGE, logOffset) >= 0);
    }
}
