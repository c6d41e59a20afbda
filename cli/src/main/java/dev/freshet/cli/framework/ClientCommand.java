package dev.freshet.cli.framework;

import java.util.Optional;
import picocli.CommandLine.Option;

/** A command that calls a server. */
public abstract class ClientCommand extends ReportingCommand {
    @Option(
            names = "--url",
            paramLabel = "URL",
            defaultValue = "${env:FRESHET_URL:-http://127.0.0.1:8080}",
            description = "The server. Default: FRESHET_URL, or else http://127.0.0.1:8080. A token is taken from"
                    + " FRESHET_TOKEN.",
            order = 91)
    private String url = "";

    protected ApiClient createClient() {
        return new ApiClient(
                url, Optional.ofNullable(System.getenv("FRESHET_TOKEN")).filter(token -> !token.isBlank()));
    }
}
