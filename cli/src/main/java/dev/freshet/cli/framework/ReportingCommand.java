package dev.freshet.cli.framework;

import com.fasterxml.jackson.databind.JsonNode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** A command whose result can be printed as a table, CSV or JSON. */
public abstract class ReportingCommand extends BaseCommand {
    private OutputFormat format = OutputFormat.TABLE;

    @Option(
            names = "--format",
            paramLabel = "table|csv|json",
            description = "How to print. Default: table. The command sql also takes parquet.",
            order = 90)
    void setFormat(OutputFormat requested) {
        if (requested == OutputFormat.PARQUET && !supportsParquet()) {
            throw new ParameterException(getSpec().commandLine(), "Only `freshet sql` takes --format parquet.");
        }
        format = requested;
    }

    protected boolean supportsParquet() {
        return false;
    }

    protected OutputFormat getFormat() {
        return format;
    }

    /** Prints {@code response} in the JSON format, and {@code rows} in the other formats. */
    protected void printResult(JsonNode response, TextTable rows) {
        printResult(response, rows, () -> rows.printTable(getTerminal()));
    }

    /** Prints {@code response} as JSON or {@code rows} as CSV, or runs {@code printText} for the table format. */
    protected void printResult(JsonNode response, TextTable rows, Runnable printText) {
        switch (format) {
            case JSON -> getTerminal().printLine(response.toPrettyString());
            case CSV -> rows.printCsv(getTerminal());
            case TABLE, PARQUET -> printText.run();
        }
    }
}
