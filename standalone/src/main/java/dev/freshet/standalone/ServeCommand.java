package dev.freshet.standalone;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = "Runs all five services and a Kafka broker in one process, and follows edits in DIR/tables.")
final class ServeCommand implements Runnable {
    @Parameters(paramLabel = "DIR", description = "The warehouse's directory.")
    Path directory = Path.of(".");

    @Mixin
    ListenOptions listenOptions = new ListenOptions();

    @Option(names = "--data", paramLabel = "DIR", description = "Where data is kept. Default: DIR/.freshet.")
    Optional<Path> data = Optional.empty();

    @Option(names = "--landing", paramLabel = "DIR|s3://..", description = "Where files land. Default: DIR.")
    Optional<String> landing = Optional.empty();

    @Option(
            names = "--store",
            paramLabel = "s3://..",
            description =
                    "A bucket for the tables. Set FRESHET_S3_ENDPOINT, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    Optional<String> store = Optional.empty();

    @Override
    public void run() {
        if (!Files.isDirectory(directory)) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "There is no directory " + directory
                            + "; a warehouse is a directory with its definitions in tables/.");
        }
        data.ifPresent(location ->
                System.setProperty("freshet.data", location.toAbsolutePath().toString()));
        landing.ifPresent(location -> System.setProperty("freshet.landing", location));
        store.ifPresent(location -> System.setProperty("freshet.store", location));
        Standalone.serve(directory, listenOptions, () -> {});
    }
}
