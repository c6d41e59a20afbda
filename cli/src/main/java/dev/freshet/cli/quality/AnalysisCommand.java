package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that analyses the rows of one table. */
abstract class AnalysisCommand extends ClientCommand {
    static final String CHECK_DESCRIPTION = "The name of one of the table's checks, or a check as YAML in { }.";

    @Parameters(index = "0", paramLabel = "TABLE", description = "The table.")
    private String table = "";

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "Only rows from this time on, like 2025-03-01T00:00:00Z.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only rows before this time.")
    private @Nullable String to;

    @Option(names = "--held", description = "Include an update that a check holds back.")
    private boolean held;

    /** Posts the request with the fields that {@code members} adds. A null field takes the server's default. */
    JsonNode sendRequest(String path, Consumer<ObjectNode> members) {
        ObjectNode body = ApiJson.MAPPER
                .createObjectNode()
                .put("table", table)
                .put("from", from)
                .put("to", to)
                .put("held", held);
        members.accept(body);
        return getTerminal()
                .withProgress(() -> "Reading " + table, () -> createClient().post("/v1/quality/" + path, body));
    }
}
