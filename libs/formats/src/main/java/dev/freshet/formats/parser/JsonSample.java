package dev.freshet.formats.parser;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The first records of a JSON file for which there is no definition yet.
 *
 * @param recordsPath present if the records are an array in an envelope
 */
public record JsonSample(Optional<KeyPath> recordsPath, List<JsonNode> records) {
    private static final int MAX_RECORD_COUNT = 1000;
    private static final int HEAD_LINE_COUNT = 64;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    /** The keys under which AWS and Azure deliver records. They are envelopes in a sequence of documents too. */
    private static final Set<String> DELIVERY_KEYS = Set.of("Records", "records", "logEvents");

    /** The keys under which HTTP APIs return records. They are envelopes only in a file of one document. */
    private static final Set<String> RESPONSE_KEYS =
            Set.of("data", "items", "results", "value", "events", "rows", "entries", "features");

    public static JsonSample read(TextFile file) {
        Optional<KeyPath> recordsPath = findRecordsPath(file);
        List<JsonNode> records = new ArrayList<>();
        try (TextBuffer buffer = file.open(0, Long.MAX_VALUE);
                JsonParser parser = new JsonCursor(buffer, buffer.getRetainedOffset(), 1).getParser()) {
            JsonToken token = parser.nextToken();
            if ((recordsPath.isPresent() ? recordsPath.get().seek(parser) : token) == JsonToken.START_ARRAY) {
                parser.nextToken();
            }
            while (records.size() < MAX_RECORD_COUNT && parser.hasToken(JsonToken.START_OBJECT)) {
                records.add(MAPPER.readTree(parser));
                parser.nextToken();
            }
        } catch (IOException e) {
            // The lines after a malformed one may still be records.
            file.readHead(HEAD_LINE_COUNT).stream()
                    .filter(line -> recordsPath.isEmpty())
                    .forEach(line -> parseObject(line.text()).ifPresent(records::add));
        }
        return new JsonSample(recordsPath, records);
    }

    private static Optional<JsonNode> parseObject(String text) {
        try {
            return Optional.of(MAPPER.readTree(text)).filter(JsonNode::isObject);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private static Optional<KeyPath> findRecordsPath(TextFile file) {
        Optional<KeyPath> path = Optional.empty();
        try (TextBuffer buffer = file.open(0, Long.MAX_VALUE);
                JsonParser parser = new JsonCursor(buffer, buffer.getRetainedOffset(), 1).getParser()) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return path;
            }
            int keyCount = 0;
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                keyCount++;
                if (parser.nextToken() == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
                    if (parser.hasToken(JsonToken.START_OBJECT) && DELIVERY_KEYS.contains(key)) {
                        return Optional.of(new KeyPath(List.of(key)));
                    }
                    if (parser.hasToken(JsonToken.START_OBJECT) && (path.isEmpty() || RESPONSE_KEYS.contains(key))) {
                        path = Optional.of(new KeyPath(List.of(key)));
                    }
                    do {
                        parser.skipChildren();
                    } while (parser.nextToken() != JsonToken.END_ARRAY);
                }
                parser.skipChildren();
            }
            boolean isEnvelope = keyCount == 1
                    || (path.isPresent()
                            && RESPONSE_KEYS.contains(path.get().steps().get(0)));
            return isEnvelope && parser.nextToken() == null ? path : Optional.empty();
        } catch (IOException e) {
            // A document past the size limit of a record can only be an envelope.
            return path.filter(found -> String.valueOf(e.getMessage()).contains("exceeds the limit"));
        }
    }
}
