package dev.freshet.cli.quality;

import dev.freshet.cli.framework.BaseCommand;
import dev.freshet.cli.framework.ExitCode;
import picocli.CommandLine.Command;

@Command(
        name = "quality",
        description = "Show check states, locate violations, and propose checks.",
        subcommands = {
            ChecksCommand.class,
            ResultsCommand.class,
            FindingsCommand.class,
            ConfidenceCommand.class,
            TableauCommand.class,
            ProfileCommand.class,
            AcknowledgeCommand.class,
            ReleaseCommand.class
        },
        footer = {
            "  freshet quality checks",
            "  freshet quality profile polls",
            "  freshet quality tableau polls enough --by router,kind"
        })
public final class QualityCommand extends BaseCommand {
    @Override
    public Integer call() {
        getSpec().commandLine().usage(getTerminal().getOut());
        return ExitCode.OK;
    }
}
