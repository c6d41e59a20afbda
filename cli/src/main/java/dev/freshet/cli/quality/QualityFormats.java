package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextTable;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats the parts of quality responses for display. */
final class QualityFormats {
    private static final int DIGITS = 6;

    private QualityFormats() {}

    /** Rounds down, so that a ratio with a single violation is never printed as 1. */
    static String formatRatio(JsonNode ratio) {
        return ratio.isNumber()
                ? ratio.decimalValue()
                        .setScale(DIGITS, RoundingMode.FLOOR)
                        .stripTrailingZeros()
                        .toPlainString()
                : "";
    }

    static TextTable.Cell formatState(JsonNode state) {
        return new TextTable.Cell(
                state.asText(),
                switch (state.asText()) {
                    case "passing", "passed" -> Terminal.Colour.GREEN;
                    case "waiting", "empty" -> Terminal.Colour.FAINT;
                    default -> Terminal.Colour.RED;
                });
    }

    /** One row for each pattern, with a dash for a wildcard. */
    static TextTable formatTableau(JsonNode tableau) {
        List<String> by = ApiJson.toTexts(tableau.path("by"));
        TextTable rows = new TextTable(Stream.concat(by.stream(), Stream.of("support", "confidence", "violations"))
                .toArray(String[]::new));
        for (JsonNode pattern : tableau.path("patterns")) {
            rows.addRow(Stream.concat(
                            by.stream()
                                    .map(attribute -> formatPatternValue(
                                            pattern.path("values").path(attribute))),
                            Stream.of(
                                    formatRatio(pattern.path("support")),
                                    formatRatio(pattern.path("confidence")),
                                    pattern.path("violations").asText()))
                    .toArray());
        }
        return rows;
    }

    /** Formats a list of objects that have the same keys. */
    static TextTable formatRecords(JsonNode list) {
        TextTable rows = new TextTable(
                list.path(0).propertyStream().map(Map.Entry::getKey).toArray(String[]::new));
        list.forEach(
                record -> rows.addRow(record.valueStream().map(ApiJson::toText).toArray()));
        return rows;
    }

    /** Returns the query parameter that selects {@code table}, or the empty string if it is null. */
    static String buildTableParameter(@Nullable String table) {
        return table == null ? "" : "table=" + ApiClient.encode(table);
    }

    private static Object formatPatternValue(JsonNode value) {
        if (value.isMissingNode() || value.isNull()) {
            return new TextTable.Cell(value.isNull() ? "NULL" : "-", Terminal.Colour.FAINT);
        }
        return value.isObject()
                ? value.path("from").asText() + " to " + value.path("to").asText()
                : value.asText();
    }
}
