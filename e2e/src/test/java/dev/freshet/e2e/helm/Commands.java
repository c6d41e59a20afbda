package dev.freshet.e2e.helm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ChildProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Runs short commands. */
record Commands(Path directory) {
    /** What the command printed. It must end with the status given. */
    String run(int status, List<String> command, Map<String, String> environment) {
        try (ChildProcess child = start(command, environment)) {
            int exit = child.awaitExit();
            assertThat(exit).as("%s%n%s", command, child.readLog()).isEqualTo(status);
            return child.readLog();
        }
    }

    String run(String... command) {
        return run(0, List.of(command), Map.of());
    }

    ChildProcess start(List<String> command, Map<String, String> environment) {
        return new ChildProcess(command, environment, directory.resolve(UUID.randomUUID() + ".log"));
    }

    static String getJdkTool(String tool) {
        return Path.of(System.getProperty("java.home"), "bin", tool).toString();
    }
}
