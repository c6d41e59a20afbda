package dev.freshet.cli;

import dev.freshet.cli.framework.BaseCommand;
import dev.freshet.cli.framework.ExitCode;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Declares, for help and completion, the commands that the launcher passes to the server. */
abstract class ServerCommand extends BaseCommand {
    @Option(names = "--port", paramLabel = "PORT", description = "For HTTP; 0 is any free port. Default: 8080.")
    int port;

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "For Kafka; 0 is any free port. Default: 9092.")
    int kafkaPort;

    @Override
    public Integer call() {
        getTerminal()
                .printError("Start the server with the launcher: ./freshet "
                        + getSpec().name());
        return ExitCode.USAGE;
    }

    @Command(name = "demo", description = "Run an example warehouse with a live feed.", footer = "  freshet demo")
    static final class Demo extends ServerCommand {}

    @Command(
            name = "serve",
            description = "Run a warehouse directory, and follow edits in its tables/.",
            footer = {"  freshet serve my-warehouse", "  freshet serve my-warehouse --landing s3://feeds/in"})
    static final class Serve extends ServerCommand {
        @Parameters(paramLabel = "DIR", description = "The warehouse directory.")
        @Nullable
        Path directory;

        @Option(names = "--data", paramLabel = "DIR", description = "For stored data. Default: DIR/.freshet.")
        @Nullable
        Path data;

        @Option(names = "--landing", paramLabel = "DIR|s3://..", description = "Where files land. Default: DIR.")
        @Nullable
        Path landing;

        @Option(names = "--store", paramLabel = "s3://..", description = "A bucket for stored data.")
        @Nullable
        String store;
    }
}
