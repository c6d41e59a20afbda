package dev.freshet.cli.query;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Prints a JSON query response as aligned columns while it arrives, one page of rows at a time. */
final class ResultPrinter {
    private static final int PAGE_ROW_COUNT = 1_000;
    private static final TextTable.Cell NULL = new TextTable.Cell("NULL", Terminal.Colour.FAINT);

    private final Terminal terminal;
    private long rowCount;

    ResultPrinter(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Returns the exit code. The server sends {@code columns} ahead of {@code rows}. */
    int printResponse(InputStream body) throws IOException {
        ObjectNode rest = ApiJson.MAPPER.createObjectNode();
        JsonParser parser = ApiJson.MAPPER.createParser(body);
        parser.nextToken();
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            parser.nextToken();
            if (!field.equals("rows")) {
                rest.set(field, parser.readValueAsTree());
            } else if (!printRows(rest.path("columns"), parser)) {
                return ExitCode.OK;
            }
        }
        String edge = rest.hasNonNull("edge")
                ? ", up to the edge " + rest.path("edge").asText()
                : "";
        terminal.printNote(TextFormats.formatCount(rowCount, "row") + " in "
                + rest.at("/stats/elapsedMs").asLong() + " ms" + edge);
        return ExitCode.OK;
    }

    /** Returns false if standard output was closed. */
    private boolean printRows(JsonNode columns, JsonParser parser) throws IOException {
        TextTable rows = new TextTable(columns.valueStream()
                .map(column -> column.path("name").asText())
                .toArray(String[]::new));
        while (parser.nextToken() == JsonToken.START_ARRAY) {
            List<Object> cells = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                cells.add(readCell(parser));
            }
            rows.addRow(cells.toArray());
            if (++rowCount % PAGE_ROW_COUNT == 0) {
                rows.printTable(terminal);
                if (terminal.getOut().checkError()) {
                    return false;
                }
            }
        }
        rows.printTable(terminal);
        return true;
    }

    /** A number is printed with exactly the digits that the server sent. */
    private static Object readCell(JsonParser parser) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            return NULL;
        }
        return parser.currentToken().isScalarValue() ? parser.getText() : ApiJson.toText(parser.readValueAsTree());
    }
}
