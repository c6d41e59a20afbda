package dev.freshet.cli.tables;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextTable;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that request one change to one table. */
public abstract class TableCommands extends ClientCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The table's name.")
    private String table = "";

    /** Sends the request. {@code segment} is the percent-encoded table name. */
    abstract JsonNode sendRequest(String segment);

    String describeOutcome(JsonNode response) {
        return response.path("message").asText();
    }

    @Override
    public Integer call() {
        JsonNode response = sendRequest(ApiClient.encode(table));
        String outcome = describeOutcome(response);
        printResult(
                response,
                new TextTable("table", "message").addRow(table, outcome),
                () -> getTerminal().printEscaped(table + ": " + outcome));
        return ExitCode.OK;
    }

    @Command(
            name = "rebuild",
            description = "Reload or recompute a table. Queries read the old rows meanwhile.",
            footer = "  freshet rebuild polls && freshet sync")
    public static final class Rebuild extends TableCommands {
        @Option(names = "--force", description = "Rebuild it even if that loses what expired rows contributed.")
        private boolean force;

        @Override
        JsonNode sendRequest(String segment) {
            return createClient().post("/v1/tables/" + segment + "/rebuild?force=" + force, Map.of());
        }
    }

    @Command(
            name = "retract",
            description = "Remove a file's rows from a raw table, until the file's content changes.",
            footer = "  freshet retract polls feeds/snmp/2025/01/05/east_1.csv")
    public static final class Retract extends TableCommands {
        @Parameters(index = "1", paramLabel = "PATH", description = "The file, relative to the landing root.")
        private String path = "";

        @Override
        JsonNode sendRequest(String segment) {
            return createClient().post("/v1/feeds/" + segment + "/retract", Map.of("path", path));
        }

        @Override
        String describeOutcome(JsonNode response) {
            return "The rows of " + path + " are retracted."
                    + (response.hasNonNull("warning")
                            ? " " + response.path("warning").asText()
                            : "");
        }
    }

    @Command(
            name = "skip",
            description = "Continue a topic's table after records that the topic no longer has.",
            footer = "  freshet skip clicks")
    public static final class Skip extends TableCommands {
        @Override
        JsonNode sendRequest(String segment) {
            return createClient().post("/v1/feeds/" + segment + "/skip", Map.of());
        }
    }

    @Command(
            name = "pause",
            description = "Stop updating a table. It can still be queried.",
            footer = "  freshet pause hourly")
    public static final class Pause extends TableCommands {
        @Override
        JsonNode sendRequest(String segment) {
            return createClient().post("/v1/tables/" + segment + "/pause", Map.of());
        }
    }

    @Command(
            name = "resume",
            description = "Let a paused table catch up and continue.",
            footer = "  freshet resume hourly")
    public static final class Resume extends TableCommands {
        @Override
        JsonNode sendRequest(String segment) {
            return createClient().post("/v1/tables/" + segment + "/resume", Map.of());
        }
    }

    @Command(
            name = "drop",
            description = "Delete a table and its rows. Fails while other tables read it.",
            footer = "  rm my-warehouse/tables/hourly.yaml && freshet drop hourly")
    public static final class Drop extends TableCommands {
        @Option(names = "--force", description = "Drop it even if its rows cannot be reloaded or recomputed.")
        private boolean force;

        @Override
        JsonNode sendRequest(String segment) {
            return createClient().delete("/v1/tables/" + segment + "?force=" + force);
        }
    }
}
