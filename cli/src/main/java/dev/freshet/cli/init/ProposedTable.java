package dev.freshet.cli.init;

import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.formats.sample.FileStructure;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A proposed raw table. It is written by hand and not by a YAML library, for its comments and its layout. */
record ProposedTable(
        String files, FileStructure structure, Map<String, Object> csvOptions, List<ProposedColumn> columns) {
    String toYaml() {
        List<String> lines = new ArrayList<>(List.of("files: " + toJson(files)));
        if (structure.format() != Feed.FileFormat.CSV) {
            lines.add("format: " + structure.format().name().toLowerCase(Locale.ROOT));
        }
        structure.records().ifPresent(path -> lines.add("records: " + toJson(path)));
        structure.pattern().ifPresent(pattern -> lines.add("pattern: '" + pattern + "'"));
        List<String> options = new ArrayList<>();
        csvOptions.forEach((key, value) -> options.add(key + ": " + (key.equals("encoding") ? value : toJson(value))));
        if (!getNullTokens().isEmpty()) {
            options.add("nulls: ["
                    + getNullTokens().stream().map(ProposedTable::toJson).collect(Collectors.joining(", ")) + "]");
        }
        if (!options.isEmpty()) {
            lines.add("csv: {" + String.join(", ", options) + "}");
        }
        lines.add("columns:");
        columns.forEach(column -> lines.add("  " + formatColumn(column)));
        lines.addAll(formatTimeKeys());
        return String.join("\n", lines) + "\n";
    }

    /** A token in a text column is NULL only if it is one by convention, as the dash in logs with spaces between their fields. */
    private Set<String> getNullTokens() {
        boolean isSpaceSeparated = " ".equals(csvOptions.get("delimiter"));
        return columns.stream()
                .flatMap(column -> column.nulls().stream()
                        .filter(token -> !column.type().equals("text") || (isSpaceSeparated && token.equals("-"))))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private String formatColumn(ProposedColumn column) {
        List<String> keys = new ArrayList<>();
        if (!column.from().stream().allMatch(column.name()::equalsIgnoreCase)) {
            keys.add("from: " + formatScalarOrList(column.from()));
        }
        if (!column.formats().isEmpty()) {
            keys.add("format: " + formatScalarOrList(column.formats()));
        }
        column.expr().ifPresent(expr -> keys.add("expr: " + toJson(expr)));
        String value = keys.isEmpty()
                ? column.type()
                : "{type: " + formatScalar(column.type()) + ", " + String.join(", ", keys) + "}";
        Optional<String> note = column.note()
                .or(() -> column.nulls().stream()
                        .filter(token -> column.type().equals("text")
                                && !token.equals("-")
                                && getNullTokens().contains(token))
                        .findFirst()
                        .map(token -> "`csv.nulls` makes its '" + token + "' NULL too"));
        return formatScalar(column.name()) + ": " + value
                + note.map(text -> "  # " + Terminal.escapeControls(text)).orElse("");
    }

    /** Chooses a time column that is almost never NULL, preferring top-level timestamps with time-like names; otherwise the time in the path. */
    private List<String> formatTimeKeys() {
        Optional<ProposedColumn> best = columns.stream()
                .filter(column -> column.isTime() && column.complete())
                .min(Comparator.<ProposedColumn, Boolean>comparing(
                                column -> column.type().equals("date"))
                        .thenComparing(ProposedColumn::isNested)
                        .thenComparing(column -> !TypeInferrer.isTimeName(column.name())));
        boolean hasPathTime = FilePattern.parse(files).hasTime();
        if (best.isEmpty() && !hasPathTime) {
            return List.of("# No column has a time in every row, so the table is one partition. Name one with `time`.");
        }
        String time = "time: " + best.map(column -> formatScalar(column.name())).orElse(FilePattern.FILE_TIME)
                + (best.isPresent() && hasPathTime ? "  # or file_time, the time in the path" : "");
        boolean isDaily = best.map(column -> column.type().equals("date")).orElse(!files.contains("{hour}"));
        return isDaily ? List.of(time, "partition: 1d") : List.of(time);
    }

    private static String formatScalarOrList(List<String> texts) {
        String joined = texts.stream().map(ProposedTable::formatScalar).collect(Collectors.joining(", "));
        return texts.size() == 1 ? joined : "[" + joined + "]";
    }

    private static String formatScalar(String text) {
        return text.matches("(?i)(?!(null|true|false|yes|no|on|off)$)[a-z]\\w*") ? text : toJson(text);
    }

    /** A JSON scalar is a YAML scalar. */
    private static String toJson(Object value) {
        return ApiJson.MAPPER.valueToTree(value).toString();
    }
}
