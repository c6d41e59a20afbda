package dev.freshet.cli.definitions;

import dev.freshet.cli.framework.BaseCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.definitions.yaml.DefinitionParser;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;

@Command(
        name = "schema",
        description = "Print the JSON Schema of a definition, with which editors complete and check it.",
        footer = "  freshet schema > my-warehouse/table.schema.json")
public final class SchemaCommand extends BaseCommand {
    @Override
    public Integer call() throws IOException {
        try (InputStream schema = DefinitionParser.class.getResourceAsStream("/table.schema.json")) {
            getTerminal().getOut().print(new String(schema.readAllBytes(), StandardCharsets.UTF_8));
        }
        return ExitCode.OK;
    }
}
