package dev.freshet.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.OutputFormat;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "changes",
        description = "Print a table's inserted and deleted rows. With --format json, each row is one line.",
        footer = {"  freshet changes statuses", "  freshet changes statuses --after 12 --follow --format json"})
public final class ChangesCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", description = "The table's name.")
    private String table = "";

    @Option(
            names = "--after",
            paramLabel = "VERSION",
            description = "The version to start after. Default: 0, which starts with a snapshot.")
    private long afterVersion;

    @Option(names = "--follow", description = "Keep printing new changes until interrupted.")
    private boolean isFollowing;

    private boolean hasPrintedCsvHeader;

    @Override
    public Integer call() {
        ApiClient client = createClient();
        String path = "/v1/tables/" + ApiClient.encode(table);
        long version = printChanges(client, path, afterVersion);
        // It is ahead of `version` while a check holds commits back.
        long lastCommitVersion = version;
        while (isFollowing && !getTerminal().getOut().checkError()) {
            for (JsonNode commit : client.get(path + "/history?wait=30s&after=" + lastCommitVersion)
                    .path("commits")) {
                lastCommitVersion = commit.path("version").asLong();
            }
            if (lastCommitVersion > version) {
                version = printChanges(client, path, version);
                lastCommitVersion = Math.max(lastCommitVersion, version);
            }
        }
        if (getFormat() == OutputFormat.TABLE) {
            getTerminal().printNote("Continue with --after " + version);
        }
        return ExitCode.OK;
    }

    /** Returns the version that the printed changes lead to. */
    private long printChanges(ApiClient client, String path, long after) {
        String accept = switch (getFormat()) {
            case TABLE, PARQUET -> "application/json";
            case CSV -> "text/csv";
            case JSON -> "application/x-ndjson";
        };
        String version = client.getWithHeader(
                path + "/changes?after=" + after,
                accept,
                "Freshet-Version",
                body -> QueryResponseStream.readResponse(
                        body,
                        getFormat() == OutputFormat.TABLE
                                ? new ResultPrinter(getTerminal())::printResponse
                                : this::copyToOutput));
        getTerminal().getOut().flush();
        return Long.parseLong(version);
    }

    private int copyToOutput(InputStream body) throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(body, StandardCharsets.UTF_8));
        if (hasPrintedCsvHeader) {
            text.readLine();
        }
        hasPrintedCsvHeader = getFormat() == OutputFormat.CSV;
        text.transferTo(getTerminal().getOut());
        return ExitCode.OK;
    }
}
