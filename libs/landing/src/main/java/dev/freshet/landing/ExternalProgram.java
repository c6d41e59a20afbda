package dev.freshet.landing;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.commons.io.FileUtils;

/**
 * A program that the operator has registered. It runs without a shell, and inherits only the search path and the locale
 * from the server's environment, so it has no access to credentials.
 *
 * @param command the executable and its arguments
 * @param environment additional environment variables
 */
public record ExternalProgram(String name, List<String> command, Duration timeout, Map<String, String> environment) {
    private static final Set<String> INHERITED_VARIABLES = Set.of("PATH", "LANG", "LC_ALL");
    private static final long MAX_OUTPUT_BYTES = 64L << 30;
    private static final int STDERR_TAIL_BYTES = 2_000;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** EX_TEMPFAIL, and 128 plus the signals that end a process from outside: SIGHUP, SIGINT, SIGKILL and SIGTERM. */
    private static final Set<Integer> TRANSIENT_EXIT_STATUSES = Set.of(75, 129, 130, 137, 143);

    private record ExitFailure(String description, boolean isTransient) {}

    /**
     * Runs the program to its end. If it fails, the error has the code {@code failureCode} and the end of stderr. A program
     * that is killed or times out says nothing of its input, so {@code bad_file} then becomes {@code file_unavailable}.
     *
     * @param configure sets its standard input, working directory and environment variables
     * @param output a new file for its standard output
     */
    void run(UnaryOperator<ProcessBuilder> configure, Path output, ErrorCode failureCode) {
        Path stderrFile = output.resolveSibling(output.getFileName() + ".stderr");
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command))
                .redirectOutput(output.toFile())
                .redirectError(stderrFile.toFile());
        builder.environment().keySet().retainAll(INHERITED_VARIABLES);
        builder.environment().putAll(environment);
        try {
            Optional<ExitFailure> failure = awaitExit(configure.apply(builder).start(), output, stderrFile);
            if (failure.isPresent()) {
                throw new FreshetException(
                        failure.get().isTransient() && failureCode == ErrorCode.BAD_FILE
                                ? ErrorCode.FILE_UNAVAILABLE
                                : failureCode,
                        "The program '" + name + "' " + failure.get().description() + readStderrTail(stderrFile));
            }
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE, "The program '" + name + "' cannot be run: " + e.getMessage(), e);
        } finally {
            FileUtils.deleteQuietly(stderrFile.toFile());
        }
    }

    private Optional<ExitFailure> awaitExit(Process process, Path output, Path stderrFile) throws IOException {
        long startNanos = System.nanoTime();
        try {
            process.getOutputStream().close();
            while (!process.waitFor(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                if (System.nanoTime() - startNanos > timeout.toNanos()) {
                    return Optional.of(new ExitFailure("ran past its time-out of " + Durations.format(timeout), true));
                }
                if (Files.size(output) + Files.size(stderrFile) > MAX_OUTPUT_BYTES) {
                    return Optional.of(new ExitFailure(
                            "wrote more than " + FileUtils.byteCountToDisplaySize(MAX_OUTPUT_BYTES), false));
                }
            }
            return Optional.of(process.exitValue())
                    .filter(status -> status != 0)
                    .map(status -> new ExitFailure("exited with " + status, TRANSIENT_EXIT_STATUSES.contains(status)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FreshetException(ErrorCode.CANCELLED, "The program '" + name + "' was stopped.", e);
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children = process.descendants().toList();
                process.destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    private static String readStderrTail(Path stderrFile) throws IOException {
        try (InputStream content = Files.newInputStream(stderrFile)) {
            content.skipNBytes(Math.max(0, Files.size(stderrFile) - STDERR_TAIL_BYTES));
            String text = new String(content.readNBytes(STDERR_TAIL_BYTES), StandardCharsets.UTF_8).strip();
            return text.isEmpty() ? "." : ": " + text;
        }
    }
}
