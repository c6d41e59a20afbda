package dev.freshet.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Await;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the tutorial on a release archive: through a symbolic link on PATH, in directories with spaces, and without JDK
 * tools.
 */
class TutorialIT {
    /** Fewer modules than any vendor's Java runtime has. */
    private static final String RUNTIME_ONLY = "--limit-modules=java.se,jdk.unsupported,jdk.management,jdk.zipfs";

    private final int port = Ports.allocatePort();
    private final int kafkaPort = Ports.allocatePort();
    private final List<ChildProcess> started = new ArrayList<>();

    @TempDir
    Path temp;

    @AfterEach
    void stop() {
        started.forEach(ChildProcess::close);
    }

    @Test
    void runsEveryStepWithoutModifyingInstallation() throws IOException {
        String tools = String.valueOf(Tools.require("kcat").getParent());
        Path home = install();
        List<Path> installed = listFiles(home);
        Path bin = Files.createDirectory(temp.resolve("bin"));
        Files.createSymbolicLink(bin.resolve("freshet"), home.resolve("freshet"));
        Map<String, String> environment = Map.of(
                "PATH",
                String.join(File.pathSeparator, bin.toString(), System.getenv("PATH"), tools),
                "FRESHET_URL",
                "http://127.0.0.1:" + port,
                "JAVA_OPTS",
                RUNTIME_ONLY);
        Path directory = Files.createDirectory(temp.resolve("my work"));
        List<TutorialStep> steps =
                TutorialStep.parseSteps(replacePorts(Files.readString(home.resolve("docs/tutorial.md"))));
        assertThat(steps).filteredOn(TutorialStep::keepsRunning).hasSize(2);

        for (TutorialStep step : steps) {
            if (step.keepsRunning()) {
                ChildProcess child = startShell(directory, environment, "exec " + step.commands());
                Await.until(
                        step.commands(),
                        () -> !child.isAlive()
                                || step.getOutputPattern()
                                        .matcher(child.readLog())
                                        .find());
                assertThat(child.readLog()).as(step.commands()).containsPattern(step.getOutputPattern());
            } else {
                ChildProcess child = startShell(directory, environment, step.commands());
                assertThat(child.awaitExit()).as(child::readLog).isEqualTo(step.getExitCode());
                assertThat(child.readLog()).as(step.commands()).containsPattern(step.getOutputPattern());
            }
        }

        assertThat(listFiles(home)).isEqualTo(installed);
    }

    private Path install() throws IOException {
        Path opt = Files.createDirectory(temp.resolve("my programs"));
        // The launcher rebuilds the server and the CLI if they are out of date.
        ChildProcess packing =
                startShell(opt, Map.of("CHECKOUT", Project.getRoot().toString()), """
                "$CHECKOUT/freshet" serve --help
                "$CHECKOUT/freshet" --version
                "$CHECKOUT/release" --as-built ..
                tar -xf ../freshet-*.tar --strip-components=1
                """);
        assertThat(packing.awaitExit()).as(packing::readLog).isZero();
        return opt;
    }

    private String replacePorts(String page) {
        return page.replace("serve shop ", "serve shop --port=" + port + " --kafka-port=" + kafkaPort + " ")
                .replace(":8080", ":" + port)
                .replace(":9092", ":" + kafkaPort);
    }

    private ChildProcess startShell(Path directory, Map<String, String> environment, String commands) {
        ChildProcess child = new ChildProcess(
                List.of("sh", "-ec", "cd \"$0\"\n" + commands, directory.toString()),
                environment,
                temp.resolve(started.size() + ".log"));
        started.add(child);
        return child;
    }

    private static List<Path> listFiles(Path directory) throws IOException {
        try (Stream<Path> found = Files.walk(directory)) {
            return found.sorted().toList();
        }
    }
}
