package dev.freshet.cli.framework;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command. It returns an {@link ExitCode}, or throws a {@code FreshetException} whose message is printed. */
public abstract class BaseCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    protected CommandSpec getSpec() {
        return Objects.requireNonNull(spec);
    }

    protected Terminal getTerminal() {
        return new Terminal(getSpec().commandLine());
    }
}
