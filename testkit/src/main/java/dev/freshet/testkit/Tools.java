package dev.freshet.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** The programs that some tests need and a machine may lack. */
public final class Tools {
    private Tools() {}

    /**
     * The program from PATH or {@code .tools/bin}. Without it the calling test is skipped, which {@code ./test} reports,
     * or fails when {@code CI=true}.
     */
    public static Path require(String program) {
        return Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                                .map(Path::of),
                        Stream.of(Project.getRoot().resolve(".tools/bin")))
                .map(directory -> directory.resolve(program).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst()
                .orElseThrow(() -> createMissingToolError(program + " is neither on PATH nor in .tools/bin"));
    }

    private static RuntimeException createMissingToolError(String reason) {
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            return new IllegalStateException(reason + ", and CI skips nothing.");
        }
        String suite = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> name.endsWith("Test") || name.endsWith("IT"))
                        .findFirst())
                .orElse("A suite");
        Unchecked.call(() -> Files.writeString(
                Files.createDirectories(Project.getRoot().resolve("target")).resolve("skipped.txt"),
                suite + ": " + reason + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND));
        return new TestAbortedException("Skipped: " + reason + ".");
    }
}
