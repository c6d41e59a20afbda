package dev.freshet.cli.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.OutputFormat;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = "Run a query, in SQL or EMF-SQL.",
        footer = {
            "  freshet sql 'SELECT * FROM hourly ORDER BY slot DESC LIMIT 5'",
            "  freshet sql 'FROM polls WHERE router = ? AND cpu > ?' -p r1 -p 90",
            "  freshet sql --edge safe --format csv < report.sql > report.csv",
            "  freshet sql 'FROM hourly' --format parquet > hourly.parquet"
        })
public final class SqlCommand extends ClientCommand {
    private static final int BUFFER_SIZE = 1 << 16;

    @Parameters(
            paramLabel = "QUERY",
            arity = "0..1",
            description = "Without it, or with -, the query is read from the input.")
    private String query = "-";

    @Option(
            names = {"-p", "--param"},
            paramLabel = "VALUE",
            description = "The value of the next ?. It is read as JSON if it can be, and is text otherwise.")
    private List<String> parameters = new ArrayList<>();

    @Option(
            names = "--edge",
            paramLabel = "leading|trailing|safe",
            description = "How far in time to read. Default: leading.")
    private @Nullable String edge;

    @Option(
            names = "--as-of",
            paramLabel = "TIME",
            description = "Read the tables as they were then: 2025-01-05T10:00:00Z.")
    private @Nullable String asOf;

    @Override
    public Integer call() throws IOException {
        Map<String, Object> request = new HashMap<>();
        request.put("sql", query.equals("-") ? new String(System.in.readAllBytes(), StandardCharsets.UTF_8) : query);
        if (!parameters.isEmpty()) {
            request.put(
                    "params",
                    parameters.stream().map(SqlCommand::parseParameter).toList());
        }
        Optional.ofNullable(edge).ifPresent(name -> request.put("edge", name));
        Optional.ofNullable(asOf).ifPresent(time -> request.put("asOf", time));
        if (getFormat() == OutputFormat.PARQUET) {
            return createClient()
                    .call(
                            "POST",
                            "/v1/query",
                            request,
                            "application/vnd.apache.parquet",
                            body -> QueryResponseStream.readResponse(body, SqlCommand::copyBytesToOutput));
        }
        return createClient()
                .call(
                        "POST",
                        "/v1/query",
                        request,
                        getFormat() == OutputFormat.CSV ? "text/csv" : "application/json",
                        body -> QueryResponseStream.readResponse(
                                body,
                                getFormat() == OutputFormat.TABLE
                                        ? new ResultPrinter(getTerminal())::printResponse
                                        : this::copyToOutput));
    }

    @Override
    protected boolean supportsParquet() {
        return true;
    }

    /** Unlike System.out, this stream reports a full disk and a closed pipe. */
    private static int copyBytesToOutput(InputStream body) throws IOException {
        body.transferTo(new FileOutputStream(FileDescriptor.out));
        return ExitCode.OK;
    }

    private static JsonNode parseParameter(String text) {
        try {
            JsonNode value = ApiJson.MAPPER
                    .reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text);
            return value.isMissingNode() ? ApiJson.MAPPER.getNodeFactory().textNode(text) : value;
        } catch (JsonProcessingException e) {
            return ApiJson.MAPPER.getNodeFactory().textNode(text);
        }
    }

    /** Stops when standard output is closed, which cancels the query. */
    private int copyToOutput(InputStream body) throws IOException {
        Reader text = new InputStreamReader(body, StandardCharsets.UTF_8);
        PrintWriter out = getTerminal().getOut();
        char[] chunk = new char[BUFFER_SIZE];
        for (int length = text.read(chunk); length >= 0 && !out.checkError(); length = text.read(chunk)) {
            out.write(chunk, 0, length);
        }
        if (getFormat() == OutputFormat.JSON) {
            getTerminal().printLine("");
        }
        return ExitCode.OK;
    }
}
