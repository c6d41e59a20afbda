package dev.freshet.ingest.topic;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.freshet.model.definition.FeedColumn;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Extracts the row from a Debezium change event, with or without Kafka Connect's schema wrapper. */
final class DebeziumDecoder {
    private static final String UNAVAILABLE_VALUE = "__debezium_unavailable_value";
    private static final String UNAVAILABLE_BYTES =
            Base64.getEncoder().encodeToString(UNAVAILABLE_VALUE.getBytes(StandardCharsets.UTF_8));
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern DECIMAL_TYPE = Pattern.compile("DECIMAL\\(\\d+,(\\d+)\\)");

    enum Operation {
        UPSERT,
        DELETE,
        TRUNCATE,
        IGNORE
    }

    /**
     * A decoded event.
     *
     * @param unchangedColumns the columns whose values the database omitted; they are absent from {@code row}
     * @param processedAt when the connector emitted the event
     */
    record ChangeEvent(
            Operation operation, ObjectNode row, List<FeedColumn> unchangedColumns, Optional<Instant> processedAt) {}

    /** The declared columns that read each top-level field, by the field's lower-case name. */
    private final ListMultimap<String, FeedColumn> columnsByField = ArrayListMultimap.create();

    DebeziumDecoder(List<FeedColumn> columns) {
        for (FeedColumn column : columns) {
            if (column.metadata().isEmpty()) {
                (column.from().isEmpty() ? List.of(column.name()) : column.from())
                        .forEach(path ->
                                columnsByField.put(getTopLevelField(path).toLowerCase(Locale.ROOT), column));
            }
        }
    }

    /** The first step of a column's {@code from}, which is a name or a JSON path. */
    static String getTopLevelField(String path) {
        return path.replaceFirst("^\\$\\.(?:\"([^\"]*)\"|([^.\\[]+)).*", "$1$2");
    }

    ChangeEvent decodeEvent(JsonNode value) throws PoisonRecordException {
        JsonNode envelope = unwrapPayload(value);
        Operation operation = switch (envelope.path("op").asText()) {
            case "c", "r", "u" -> Operation.UPSERT;
            case "d" -> Operation.DELETE;
            case "t" -> Operation.TRUNCATE;
            case "m" -> Operation.IGNORE;
            default ->
                throw new PoisonRecordException(
                        "The record is not a Debezium change event: `op` must be c, r, u, d or t.");
        };
        String rowField = operation == Operation.DELETE ? "before" : "after";
        if (operation == Operation.UPSERT && !envelope.path(rowField).isObject()) {
            throw new PoisonRecordException("The Debezium change event has no object `after`.");
        }
        ObjectNode row =
                envelope.path(rowField) instanceof ObjectNode object ? object : JsonNodeFactory.instance.objectNode();
        List<FeedColumn> unchangedColumns = removeUnavailableValues(row);
        convertRow(row, findFieldSchema(value.path("schema"), rowField));
        return new ChangeEvent(operation, row, unchangedColumns, findProcessingTime(envelope));
    }

    /** Returns the key columns of a record's key, as a row. */
    ObjectNode decodeKey(JsonNode key) throws PoisonRecordException {
        if (!(unwrapPayload(key) instanceof ObjectNode row)) {
            throw new PoisonRecordException("The record's key is not an object of key columns.");
        }
        convertRow(row, key.path("schema"));
        return row;
    }

    private static JsonNode unwrapPayload(JsonNode value) {
        return value.has("schema") && value.has("payload") ? value.path("payload") : value;
    }

    private static Optional<Instant> findProcessingTime(JsonNode envelope) {
        if (envelope.path("ts_us").isIntegralNumber()) {
            return Optional.of(Instant.EPOCH.plus(envelope.path("ts_us").asLong(), ChronoUnit.MICROS));
        }
        return envelope.path("ts_ms").isIntegralNumber()
                ? Optional.of(Instant.ofEpochMilli(envelope.path("ts_ms").asLong()))
                : Optional.empty();
    }

    private static JsonNode findFieldSchema(JsonNode structSchema, String field) {
        for (JsonNode fieldSchema : structSchema.path("fields")) {
            if (fieldSchema.path("field").asText().equals(field)) {
                return fieldSchema;
            }
        }
        return MissingNode.getInstance();
    }

    private List<FeedColumn> removeUnavailableValues(ObjectNode row) {
        List<FeedColumn> unchangedColumns = new ArrayList<>();
        for (Iterator<Map.Entry<String, JsonNode>> fields = row.properties().iterator(); fields.hasNext(); ) {
            Map.Entry<String, JsonNode> field = fields.next();
            if (isUnavailable(field.getValue())) {
                unchangedColumns.addAll(columnsByField.get(field.getKey().toLowerCase(Locale.ROOT)));
                fields.remove();
            }
        }
        return unchangedColumns;
    }

    /** The placeholder is text, Base64 for bytes, an array of it for text arrays, and its bytes for integer arrays. */
    private static boolean isUnavailable(JsonNode value) {
        if (value.isArray() && value.size() == UNAVAILABLE_VALUE.length()) {
            return IntStream.range(0, value.size())
                    .allMatch(index -> value.get(index).asInt() == UNAVAILABLE_VALUE.charAt(index));
        }
        String text = (value.isArray() && value.size() == 1 ? value.get(0) : value).textValue();
        return UNAVAILABLE_VALUE.equals(text) || UNAVAILABLE_BYTES.equals(text);
    }

    private void convertRow(ObjectNode row, JsonNode structSchema) throws PoisonRecordException {
        for (JsonNode fieldSchema : structSchema.path("fields")) {
            String field = fieldSchema.path("field").asText();
            if (fieldSchema.has("name") && row.hasNonNull(field)) {
                row.set(
                        field,
                        LogicalTypes.convertValue(
                                fieldSchema.path("name").asText(),
                                fieldSchema.path("parameters").path("scale").asInt(),
                                row.get(field)));
            }
        }
        for (Map.Entry<String, JsonNode> field : row.properties()) {
            List<FeedColumn> columns = columnsByField.get(field.getKey().toLowerCase(Locale.ROOT));
            if (!columns.isEmpty() && !field.getValue().isNull()) {
                field.setValue(convertByColumn(columns.get(0), field.getValue(), structSchema.has("fields")));
            }
        }
    }

    /** Without a schema, the declared type selects Debezium's default encoding. */
    private static JsonNode convertByColumn(FeedColumn column, JsonNode value, boolean hasSchema)
            throws PoisonRecordException {
        boolean isNested = column.from().stream()
                .anyMatch(path -> path.startsWith("$") && !path.equals("$." + getTopLevelField(path)));
        if (value.isTextual() && (isNested || column.type().equals("JSON"))) {
            // A json or jsonb column arrives as a string that contains its JSON.
            return TopicRecordDecoder.tryParseJson(value.asText().getBytes(StandardCharsets.UTF_8))
                    .orElse(value);
        }
        if (hasSchema
                || isNested
                || column.expr().isPresent()
                || !column.formats().isEmpty()) {
            return value;
        }
        if (value.isObject()
                && value.size() == 2
                && value.has("scale")
                && !column.type().equals("JSON")) {
            return LogicalTypes.convertValue(LogicalTypes.VARIABLE_DECIMAL, 0, value);
        }
        Matcher decimal = DECIMAL_TYPE.matcher(column.type());
        if (value.isTextual()
                && value.asText().length() % 4 == 0
                && decimal.matches()
                && BASE64.matcher(value.asText()).matches()) {
            if (DIGITS.matcher(value.asText()).matches()) {
                throw new PoisonRecordException(
                        "Value '" + value.asText() + "' of column '" + column.name()
                                + "' is both a number and a Base64 decimal. Enable the connector's schemas, or read it with `expr`.");
            }
            return LogicalTypes.convertValue(LogicalTypes.DECIMAL, Integer.parseInt(decimal.group(1)), value);
        }
        return switch (column.type()) {
            case "DATE" -> LogicalTypes.convertValue(LogicalTypes.DATE, 0, value);
            case "TIMESTAMP" -> LogicalTypes.convertValue(LogicalTypes.MICRO_TIMESTAMP, 0, value);
            default -> value;
        };
    }
}
