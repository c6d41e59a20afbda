package dev.freshet.query.worker;

import dev.freshet.engine.SqlEngine;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** The parent's handle on a worker. One thread at a time executes requests; any thread may monitor or kill it. */
final class WorkerProcess {
    /** How long a cancelled query may take to stop by itself, which keeps its worker for the next query. */
    private static final Duration CANCEL_GRACE_PERIOD = Duration.ofMillis(400);

    private static final Pattern RESIDENT_KIB = Pattern.compile("RssAnon:\\s+(\\d+)");

    private final Process process;
    private final Path directory;
    private final DataOutputStream out;
    private final DataInputStream in;
    private volatile OptionalLong cancelledAtNanos = OptionalLong.empty();
    private volatile Optional<RuntimeException> killReason = Optional.empty();
    private volatile long idleSinceNanos = System.nanoTime();

    /** Whether a request has not been read to its last frame. */
    private volatile boolean isBusy;

    private WorkerProcess(Process process, Path directory) {
        this.directory = directory;
        this.process = process;
        this.out = new DataOutputStream(process.getOutputStream());
        this.in = new DataInputStream(process.getInputStream());
    }

    /** Starts a worker, and waits until its engine is open. */
    static WorkerProcess start(SqlEngine.ResourceLimits limits) throws IOException {
        Path directory = Path.of(limits.spillDirectory() + "-" + UUID.randomUUID());
        ProcessBuilder builder =
                new ProcessBuilder(buildCommand(limits, directory)).redirectError(ProcessBuilder.Redirect.INHERIT);
        // The server's environment holds its credentials.
        builder.environment().keySet().retainAll(Set.of("LANG", "LC_ALL", "LC_CTYPE"));
        WorkerProcess worker = new WorkerProcess(builder.start(), directory);
        var unused = worker.process.onExit().thenRun(() -> FileUtils.deleteQuietly(directory.toFile()));
        if (worker.in.read() != WorkerProtocol.READY) {
            worker.process.destroyForcibly();
            throw new IOException("The process exited during startup.");
        }
        WorkerProtocol.readPayload(worker.in);
        return worker;
    }

    /** Passes each chunk of the result to {@code chunks}, and throws the query's failure. */
    void execute(WorkerRequest request, long memoryBytes, SqlEngine parentEngine, Consumer<byte[]> chunks) {
        Optional<RuntimeException> failure = Optional.empty();
        try (SplitServer splits = new SplitServer(request.views().values(), parentEngine, out)) {
            byte[] encoded = WorkerProtocol.encodeRequest(request, splits.describeScans(), memoryBytes);
            // A cancellation can arrive just after the previous request has ended.
            cancelledAtNanos = OptionalLong.empty();
            isBusy = true;
            WorkerProtocol.writeFrame(out, WorkerProtocol.REQUEST, encoded);
            while (isBusy) {
                int type = in.readUnsignedByte();
                byte[] payload = WorkerProtocol.readPayload(in);
                if (type == WorkerProtocol.OPEN_SPLIT || type == WorkerProtocol.CLOSE_SPLIT) {
                    splits.onCall(type, payload);
                    continue;
                }
                isBusy = type == WorkerProtocol.DATA;
                if (failure.isEmpty() && type != WorkerProtocol.END) {
                    failure = isBusy ? deliver(payload, chunks) : Optional.of(WorkerProtocol.decodeFailure(payload));
                }
            }
        } catch (IOException e) {
            failure = failure.or(() -> killReason)
                    .or(() -> Optional.of(new FreshetException(
                            ErrorCode.INTERNAL,
                            "The query's worker process exited; the server's log has the details.",
                            e)));
        } finally {
            idleSinceNanos = System.nanoTime();
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    /** Asks the worker to stop its query. {@link #killIfUnresponsive} ends it if it does not. */
    void cancel() {
        if (cancelledAtNanos.isEmpty()) {
            cancelledAtNanos = OptionalLong.of(System.nanoTime());
        }
        try {
            WorkerProtocol.writeFrame(out, WorkerProtocol.CANCEL, WorkerProtocol.EMPTY);
        } catch (IOException e) {
            process.destroyForcibly();
        }
    }

    void killIfUnresponsive() {
        if (isBusy
                && cancelledAtNanos.stream()
                        .anyMatch(start -> System.nanoTime() - start > CANCEL_GRACE_PERIOD.toNanos())) {
            kill(new FreshetException(ErrorCode.CANCELLED, "The query was cancelled."));
        }
    }

    /** A query in progress fails with {@code reason}. */
    void kill(RuntimeException reason) {
        killReason = killReason.or(() -> Optional.of(reason));
        process.destroyForcibly();
    }

    boolean isReusable() {
        return !isBusy && killReason.isEmpty() && process.isAlive();
    }

    Duration getIdleTime() {
        return Duration.ofNanos(System.nanoTime() - idleSinceNanos);
    }

    /** The private resident memory. It is 0 for a process that has exited, and on systems other than Linux. */
    long readResidentBytes() {
        try {
            Matcher resident =
                    RESIDENT_KIB.matcher(Files.readString(Path.of("/proc", Long.toString(process.pid()), "status")));
            return resident.find() && killReason.isEmpty() ? Long.parseLong(resident.group(1)) << 10 : 0;
        } catch (IOException e) {
            return 0;
        }
    }

    /** The size of its spill and result files. */
    long readDiskBytes() {
        return Stream.ofNullable(directory.toFile().listFiles())
                .flatMap(Stream::of)
                .mapToLong(File::length)
                .sum();
    }

    /** If the consumer fails, the query is cancelled, and its remaining chunks are discarded. */
    private Optional<RuntimeException> deliver(byte[] chunk, Consumer<byte[]> chunks) {
        try {
            chunks.accept(chunk);
            return Optional.empty();
        } catch (RuntimeException e) {
            cancel();
            return Optional.of(e);
        }
    }

    private static List<String> buildCommand(SqlEngine.ResourceLimits limits, Path directory) {
        Path scratch = directory.toAbsolutePath().resolveSibling(".").normalize();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-Xms16m",
                "-XX:NewSize=12m",
                "-XX:TieredStopAtLevel=1",
                "-XX:Tier3InvocationThreshold=30",
                "-XX:-UsePerfData",
                // Standard output carries the protocol, and a crash must not fill the disk.
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:disable",
                "-XX:+ErrorFileToStderr",
                "-XX:-CreateCoredumpOnCrash",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                "-Dslf4j.internal.verbosity=ERROR",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                buildClassPath(),
                WorkerMain.class.getName(),
                Long.toString(limits.memoryBytes()),
                Integer.toString(limits.threadCount()),
                directory.toString()));
        limits.allowedDirectories()
                .forEach(allowed -> command.add(allowed.toAbsolutePath().toString()));
        return command;
    }

    /** Quarkus loads its jars without {@code java.class.path}: the application's from one directory, and its libraries from another. */
    private static String buildClassPath() {
        Stream<String> jarDirectories = Stream.of(WorkerMain.class, SqlEngine.class)
                .map(type -> {
                    try {
                        return Path.of(type.getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toURI())
                                .resolveSibling("*")
                                .toString();
                    } catch (URISyntaxException e) {
                        throw new IllegalStateException(e);
                    }
                });
        return Stream.concat(jarDirectories.distinct(), Stream.of(System.getProperty("java.class.path")))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
