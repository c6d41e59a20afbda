package dev.freshet.cli.definitions;

import dev.freshet.cli.framework.ExitCode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "plan",
        description = "Show what a directory's definitions would change, and what would be recomputed.",
        footer = "  freshet plan my-warehouse --url https://freshet.example.com")
public final class PlanCommand extends PlanningCommand {
    @Mixin
    private WarehouseDirectory directory = new WarehouseDirectory();

    @Override
    public Integer call() {
        sendDefinitions(directory, "dryRun=true");
        return ExitCode.OK;
    }
}
