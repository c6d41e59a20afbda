package dev.freshet.standalone;

import dev.freshet.service.ServiceLauncher;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * The commands that run servers. Quarkus starts only after the arguments, directories and ports have been validated.
 */
@QuarkusMain(name = "standalone")
@Command(
        name = "freshet",
        subcommands = {ServeCommand.class, DemoCommand.class, BrokerCommand.class})
public final class ServerMain {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    public static void main(String[] arguments) {
        // The broker starts before Quarkus has configured logging, which buffers every record until then.
        Logger.getLogger("").setLevel(Level.SEVERE);
        int status = new CommandLine(new ServerMain())
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println(ServiceLauncher.formatStartupFailure(failure));
                    return 1;
                })
                .execute(arguments);
        System.exit(status);
    }
}
