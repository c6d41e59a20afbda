package dev.freshet.cli;

import dev.freshet.cli.definitions.ApplyCommand;
import dev.freshet.cli.definitions.CheckCommand;
import dev.freshet.cli.definitions.DiffCommand;
import dev.freshet.cli.definitions.PlanCommand;
import dev.freshet.cli.definitions.RollbackCommand;
import dev.freshet.cli.definitions.SchemaCommand;
import dev.freshet.cli.definitions.TestCommand;
import dev.freshet.cli.framework.BaseCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.init.InitCommand;
import dev.freshet.cli.quality.QualityCommand;
import dev.freshet.cli.query.ChangesCommand;
import dev.freshet.cli.query.SqlCommand;
import dev.freshet.cli.tables.EraseCommand;
import dev.freshet.cli.tables.StatusCommand;
import dev.freshet.cli.tables.SyncCommand;
import dev.freshet.cli.tables.TableCommands;
import dev.freshet.cli.tables.VerifyCommand;
import dev.freshet.model.error.FreshetException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code freshet} command. */
@Command(
        name = "freshet",
        description = "A streaming warehouse: keeps SQL tables over landing files fresh and exact.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        sortOptions = false,
        usageHelpAutoWidth = true,
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  freshet demo",
            "  freshet init my-warehouse my-warehouse/feeds/*.csv",
            "  freshet serve my-warehouse",
            "  freshet sql 'SELECT count(*) FROM polls'",
            "",
            "Exit codes: 0 success; 1 rejected, invalid or different; 2 usage error;",
            "3 server unreachable or server error; 4 timeout."
        })
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            ServerCommand.Demo.class,
            ServerCommand.Serve.class,
            InitCommand.class,
            CheckCommand.class,
            TestCommand.class,
            PlanCommand.class,
            DiffCommand.class,
            ApplyCommand.class,
            RollbackCommand.class,
            SqlCommand.class,
            ChangesCommand.class,
            StatusCommand.class,
            SyncCommand.class,
            VerifyCommand.class,
            EraseCommand.class,
            TableCommands.Rebuild.class,
            TableCommands.Retract.class,
            TableCommands.Skip.class,
            TableCommands.Pause.class,
            TableCommands.Resume.class,
            TableCommands.Drop.class,
            QualityCommand.class,
            SchemaCommand.class,
            CompletionCommand.class,
            CommandLine.HelpCommand.class);

    private Main() {}

    public static void main(String[] args) {
        // Unlike System.out, these report a closed pipe, and write UTF-8 in any locale.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8);
        PrintWriter err = new PrintWriter(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);
        System.exit(run(out, err, args));
    }

    /** Runs a command line and returns its exit code. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        CommandLine commandLine = new CommandLine(new Main());
        selectCommands(args).forEach(commandLine::addSubcommand);
        commandLine
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Main::handleUsageError)
                .setExecutionExceptionHandler((exception, command, parsed) -> handleExecutionError(exception, command));
        int code = commandLine.execute(args.length == 0 ? new String[] {"--help"} : args);
        out.flush();
        err.flush();
        return code;
    }

    /** Introspecting every command is a noticeable part of a short run, so only help and completion do it. */
    private static List<Class<?>> selectCommands(String[] args) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .filter(command -> command != CompletionCommand.class && command != CommandLine.HelpCommand.class)
                .toList();
        return named.isEmpty() ? COMMANDS : named;
    }

    private static int handleUsageError(ParameterException exception, String[] args) {
        CommandLine command = exception.getCommandLine();
        new Terminal(command).printError(String.valueOf(exception.getMessage()));
        UnmatchedArgumentException.printSuggestions(exception, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static int handleExecutionError(Exception exception, CommandLine command) throws Exception {
        if (exception instanceof FreshetException freshetException) {
            new Terminal(command).printError(freshetException.getMessage());
            return ExitCode.of(freshetException.code());
        }
        throw exception;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Freshet " + Main.class.getPackage().getImplementationVersion()};
        }
    }

    @Command(
            name = "completion",
            description = "Print a script that completes commands and options in bash and zsh.",
            footer = "  source <(freshet completion)")
    static final class CompletionCommand extends BaseCommand {
        @Override
        public Integer call() {
            getTerminal()
                    .printLine(AutoComplete.bash("freshet", getSpec().root().commandLine()));
            return ExitCode.OK;
        }
    }
}
