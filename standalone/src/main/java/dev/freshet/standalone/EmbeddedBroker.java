package dev.freshet.standalone;

import static java.util.Map.entry;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.Threads;
import dev.freshet.service.wiring.DataDirectory;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.LoggerFactory;

/** A real Kafka broker with its own KRaft controller, on loopback, sized for one machine's messages. */
final class EmbeddedBroker {
    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";
    private static final System.Logger LOG = System.getLogger(EmbeddedBroker.class.getName());
    private static final Duration RESTART_DELAY = Duration.ofSeconds(2);

    /** A broker that starts with less free space would fail again at its first writes. */
    private static final long MIN_FREE_BYTES = 16L << 20;

    private static final Map<String, String> SINGLE_NODE_SETTINGS = Map.ofEntries(
            entry("process.roles", "broker,controller"),
            entry("auto.create.topics.enable", "false"),
            entry("offsets.topic.replication.factor", "1"),
            entry("offsets.topic.num.partitions", "1"),
            entry("transaction.state.log.replication.factor", "1"),
            entry("transaction.state.log.min.isr", "1"),
            entry("transaction.state.log.num.partitions", "1"),
            entry("share.coordinator.state.topic.replication.factor", "1"),
            entry("share.coordinator.state.topic.min.isr", "1"),
            entry("group.initial.rebalance.delay.ms", "0"),
            entry("group.coordinator.threads", "1"),
            entry("num.network.threads", "1"),
            entry("num.io.threads", "2"),
            entry("background.threads", "2"),
            entry("log.cleaner.dedupe.buffer.size", "2097152"),
            entry("log.index.size.max.bytes", "262144"),
            // After kill -9 the controller registers the broker again only when its old session has timed out.
            entry("broker.session.timeout.ms", "2000"),
            entry("broker.heartbeat.interval.ms", "500"),
            // There is no other broker to hand partitions to.
            entry("controlled.shutdown.enable", "false"),
            // An idle controller would otherwise write and sync a record twice a second.
            entry("metadata.max.idle.interval.ms", "0"));

    private final Path logDirectory;
    private final int port;
    private volatile CompletableFuture<KafkaRaftServer> server;
    private final AtomicBoolean restarting = new AtomicBoolean();

    /** Referenced so that the directory stays locked. */
    private final DataDirectory dataDirectory;

    private EmbeddedBroker(DataDirectory dataDirectory, int port) {
        this.dataDirectory = dataDirectory;
        this.logDirectory = dataDirectory.getRoot().resolve("kafka");
        this.port = port;
        this.server = new CompletableFuture<>();
    }

    /** Starts a broker asynchronously. */
    static EmbeddedBroker start(DataDirectory dataDirectory, int port) {
        // SLF4J warns, and drops lines, if two threads initialise it concurrently.
        LoggerFactory.getILoggerFactory();
        EmbeddedBroker broker = new EmbeddedBroker(dataDirectory, port);
        broker.server.completeAsync(broker::startServer, task -> new Thread(task, "freshet-broker").start());
        return broker;
    }

    DataDirectory getDataDirectory() {
        return dataDirectory;
    }

    String getAddress() {
        return PortChecker.LOOPBACK + ":" + port;
    }

    void awaitStart() {
        server.join();
    }

    /**
     * From now on, a fatal error of the broker, such as a full disk, restarts it instead of halting the process. Updates
     * wait meanwhile, and queries go on.
     */
    void restartOnFatalErrors() {
        Exit.Procedure restart = (status, message) -> {
            if (restarting.compareAndSet(false, true)) {
                Threads.newSupervisedThread("broker-restart", this::restart).start();
            }
            throw new IllegalStateException("The Kafka broker failed, and is being restarted.");
        };
        Exit.setExitProcedure(restart);
        Exit.setHaltProcedure(restart);
    }

    private void restart() {
        LOG.log(
                System.Logger.Level.ERROR,
                "Kafka cannot write to " + logDirectory
                        + ". It restarts once the disk has space; until then updates wait and queries go on.");
        CompletableFuture<KafkaRaftServer> failed = server;
        server = new CompletableFuture<>();
        failed.join().shutdown();
        while (!server.isDone()) {
            Uninterruptibles.sleepUninterruptibly(RESTART_DELAY);
            try {
                if (dataDirectory.getRoot().toFile().getUsableSpace() >= MIN_FREE_BYTES) {
                    server.complete(startServer());
                }
            } catch (FreshetException e) {
                LOG.log(System.Logger.Level.DEBUG, "The Kafka broker did not restart.", e);
            }
        }
        restarting.set(false);
    }

    void awaitStop() {
        server.join().awaitShutdown();
    }

    void stop() {
        if (server.isDone() && !server.isCompletedExceptionally()) {
            server.join().shutdown();
        }
    }

    private KafkaRaftServer startServer() {
        try {
            if (!Files.exists(logDirectory.resolve("meta.properties"))) {
                formatLogDirectory();
            }
            KafkaRaftServer started = new KafkaRaftServer(new KafkaConfig(createSettings(), false), Time.SYSTEM);
            started.startup();
            return started;
        } catch (Exception e) {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE,
                    "Kafka did not start (" + Throwables.getRootCause(e).getMessage() + "). Deleting " + logDirectory
                            + " loses no table data, only events that subscribers have not read.",
                    e);
        }
    }

    /** Formats a staging directory and renames it, so that a crash leaves no partial state. */
    private void formatLogDirectory() throws Exception {
        String stagingDirectory =
                dataDirectory.getScratchDirectory().resolve("kafka").toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setNodeId(NODE_ID)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName(CONTROLLER)
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .setDirectories(List.of(stagingDirectory))
                .setMetadataLogDirectory(stagingDirectory)
                .run();
        if (Files.exists(logDirectory)) {
            PathUtils.deleteDirectory(logDirectory);
        }
        Files.move(Path.of(stagingDirectory), logDirectory);
    }

    private Map<String, String> createSettings() {
        String controller =
                PortChecker.LOOPBACK + ":" + PortChecker.requireFreePort(PortChecker.LOOPBACK, 0, "--kafka-port");
        Map<String, String> settings = new HashMap<>(SINGLE_NODE_SETTINGS);
        settings.put("node.id", Integer.toString(NODE_ID));
        settings.put("log.dirs", logDirectory.toString());
        settings.put("listeners", "PLAINTEXT://" + getAddress() + "," + CONTROLLER + "://" + controller);
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
        return settings;
    }
}
