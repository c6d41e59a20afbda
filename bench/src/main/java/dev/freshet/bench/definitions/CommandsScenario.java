package dev.freshet.bench.definitions;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.util.List;

/** How long a user waits for a client command, from the launcher to its exit. */
public final class CommandsScenario implements Scenario {
    private static final List<List<String>> COMMANDS = List.of(
            List.of("--help"), List.of("status"), List.of("sql", "SELECT count(*) FROM polls"), List.of("sync"));

    @Override
    public String getName() {
        return "commands";
    }

    @Override
    public String getDescription() {
        return "The time that client commands take (runs=9)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        try (Server server = new Server()
                .define("polls", "{files: polls/*.csv, columns: {octets: bigint}}")
                .start()) {
            for (List<String> arguments : COMMANDS) {
                ProcessBuilder command = new ProcessBuilder(Project.createLauncherCommand(arguments))
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD);
                command.environment().put("FRESHET_URL", server.api().url().toString());
                Samples times = Samples.of(2, options.getInt("runs", 9), () -> {
                    if (command.start().waitFor() != 0) {
                        throw new IllegalStateException(arguments + " failed");
                    }
                });
                report.printWithMaximum("freshet " + arguments.get(0), times.getMedian(), 500, "ms");
            }
        }
    }
}
