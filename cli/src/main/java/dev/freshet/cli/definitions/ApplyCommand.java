package dev.freshet.cli.definitions;

import dev.freshet.cli.framework.ExitCode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "apply",
        description =
                "Apply a directory's definitions, all or none. Queries read the old rows until the new ones are built.",
        footer = {"  freshet apply my-warehouse && freshet sync", "  freshet apply my-warehouse --force"})
public final class ApplyCommand extends PlanningCommand {
    @Mixin
    private WarehouseDirectory directory = new WarehouseDirectory();

    @Option(names = "--force", description = "Apply even what loses rows that cannot be recomputed.")
    private boolean force;

    @Override
    public Integer call() {
        sendDefinitions(directory, "force=" + force);
        return ExitCode.OK;
    }
}
