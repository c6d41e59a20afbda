package dev.freshet.e2e.chaos;

import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The wall clocks of two machines, which libfaketime shows to their processes. They start 21 minutes apart. A change
 * takes a second to be seen.
 */
final class Clocks {
    /** The store rejects a clock that is 15 minutes from its own. */
    static final Duration MAX_ACCEPTED_SKEW = Duration.ofMinutes(14);

    private final Duration[] offsets = new Duration[2];
    private final Path directory;
    private final String library;

    Clocks(Path directory) {
        this.directory = directory;
        try (ChildProcess process = new ChildProcess(
                List.of(Tools.require("faketime").toString(), "-m", "-f", "+0", "printenv", "LD_PRELOAD"),
                Map.of(),
                directory.resolve("library"))) {
            process.awaitExit();
            library = process.readLog().strip();
        }
        setOffset(0, MAX_ACCEPTED_SKEW.negated());
        setOffset(1, MAX_ACCEPTED_SKEW.dividedBy(2));
    }

    /**
     * The variables that give a process the wall clock of {@code machine}. Its monotonic clock and file times are
     * unchanged.
     */
    Map<String, String> getEnvironment(int machine) {
        return Map.of(
                "LD_PRELOAD", library,
                "FAKETIME_TIMESTAMP_FILE", getOffsetFile(machine).toString(),
                "FAKETIME_CACHE_DURATION", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                "NO_FAKE_STAT", "1");
    }

    Duration getOffset(int machine) {
        return offsets[machine];
    }

    void setOffset(int machine, Duration offset) {
        offsets[machine] = offset;
        try {
            Path staged = Files.writeString(directory.resolve("staged"), "%+d%n".formatted(offset.toSeconds()));
            Files.move(staged, getOffsetFile(machine), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path getOffsetFile(int machine) {
        return directory.resolve("machine-" + machine);
    }
}
