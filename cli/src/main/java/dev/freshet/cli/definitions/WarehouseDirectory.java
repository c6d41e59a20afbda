package dev.freshet.cli.definitions;

import dev.freshet.definitions.yaml.DefinitionDirectory;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Parameters;

/** The directory argument of the commands that read definitions. */
final class WarehouseDirectory {
    @Parameters(
            paramLabel = "DIR",
            arity = "0..1",
            description = "The warehouse directory, which holds tables/. Default: the current one.")
    private Path directory = Path.of(".");

    /** Throws if the directory has no definition. */
    DefinitionDirectory readDefinitions() {
        DefinitionDirectory read = DefinitionDirectory.read(directory.resolve("tables"));
        if (read.files().isEmpty() && read.problems().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    "There is no definition in " + directory.resolve("tables") + ". Write NAME.yaml there, or let"
                            + " `freshet init` propose one from sample files.");
        }
        return read;
    }

    /** Builds the body of a request that plans or applies the definitions. */
    Map<String, Object> buildRequest() {
        DefinitionDirectory read = readDefinitions();
        if (!read.problems().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    read.problems().stream().map(Object::toString).collect(Collectors.joining("\n")));
        }
        return Map.of(
                "tables", read.files().stream().collect(Collectors.toMap(DefinitionFile::table, DefinitionFile::text)));
    }
}
