package dev.freshet.testkit;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A process that a test starts, with its output in a log file. It can be restarted, and is killed when the JVM exits.
 */
public final class ChildProcess implements AutoCloseable {
    /** The first start may have to build. */
    private static final Duration START_TIMEOUT = Duration.ofMinutes(10);

    /** A test's options come after those of the whole run, and do not replace them. */
    private static final String JAVA_OPTS = "JAVA_OPTS";

    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    private final ProcessBuilder builder;
    private final Path logFile;
    private Process process;

    /** Starts the program. */
    public ChildProcess(List<String> command, Map<String, String> environment, Path logFile) {
        this.logFile = logFile;
        this.builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
        builder.environment().putAll(environment);
        builder.environment()
                .put(
                        JAVA_OPTS,
                        System.getenv().getOrDefault(JAVA_OPTS, "") + " " + environment.getOrDefault(JAVA_OPTS, ""));
        this.process = spawn(builder);
    }

    /** Starts it again as before, killing it first if it still runs. */
    public void restart() {
        kill();
        process = spawn(builder);
    }

    /** Waits for a condition, and fails with the log if the program ends first. */
    public void waitUntil(String description, BooleanSupplier condition) {
        Await.until(description + " (see " + logFile + ")", START_TIMEOUT, () -> {
            boolean alive = process.isAlive();
            boolean met = condition.getAsBoolean();
            if (!met && !alive) {
                throw new AssertionError("The process ended before " + description + ":\n" + readLog());
            }
            return met;
        });
    }

    /** {@code kill -9}. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    /** Sends SIGTERM, and returns the exit status. */
    public int stop() {
        process.destroy();
        return awaitExit();
    }

    /** Sends a signal by its name, such as {@code STOP} or {@code CONT}. */
    public void sendSignal(String name) {
        int status =
                Unchecked.call(() -> new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, Long.toString(pid()))
                        .start()
                        .waitFor());
        if (status != 0) {
            throw new IllegalStateException("SIG" + name + " was not delivered to " + pid());
        }
    }

    public int awaitExit() {
        if (!Unchecked.call(() -> process.waitFor(START_TIMEOUT.toSeconds(), TimeUnit.SECONDS))) {
            throw new AssertionError("The process did not end:\n" + readLog());
        }
        RUNNING.remove(process);
        return process.exitValue();
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** The output of all its runs. */
    public String readLog() {
        return Unchecked.call(() -> new String(Files.readAllBytes(logFile), StandardCharsets.UTF_8));
    }

    /** Its resident set size. Linux only. */
    public long getResidentBytes() {
        return readStatusBytes("VmRSS:");
    }

    /** Its peak resident set size. Linux only. */
    public long getPeakResidentBytes() {
        return readStatusBytes("VmHWM:");
    }

    private long readStatusBytes(String field) {
        return Unchecked.call(() -> Files.readAllLines(Path.of("/proc", Long.toString(pid()), "status"))).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    public Duration getCpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    @Override
    public void close() {
        kill();
    }

    private static Process spawn(ProcessBuilder builder) {
        Process started = Unchecked.call(builder::start);
        RUNNING.add(started);
        return started;
    }
}
