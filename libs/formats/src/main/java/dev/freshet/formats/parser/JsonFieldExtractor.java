package dev.freshet.formats.parser;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.freshet.model.definition.FeedColumn;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Collects the values of the declared columns from JSON objects, in one pass. A number keeps its digits. Not thread-safe. */
final class JsonFieldExtractor {
    private static final int UNSET = Integer.MAX_VALUE;
    private static final int MAX_EXPECTED_KEY_COUNT = 256;

    /** A node of the trie of the declared paths. */
    private static final class Node {
        final Map<String, Node> children = new LinkedHashMap<>();
        Target[] targets = {};
    }

    /** Of the values that a record has for a column, the first with the lowest rank is used. */
    private record Target(int column, int rank, boolean isJson) {}

    /** A top-level key of the file. {@code penalty} ranks a match that ignores letter case after an exact one. */
    private record Key(SerializedString name, @Nullable Node node, int penalty) {}

    private final InputSchema schema;
    private final Node root = new Node();
    private final Map<String, Key> keys = new LinkedHashMap<>();
    private final FieldBuffer fields = new FieldBuffer();
    private final int[] ranks;

    /** The keys of the previous record. Comparing the next key with one of these is much faster than looking it up. */
    private final @Nullable Key[] expectedKeys = new Key[MAX_EXPECTED_KEY_COUNT];

    JsonFieldExtractor(InputSchema schema) {
        this.schema = schema;
        List<FeedColumn> columns = schema.getColumns();
        this.ranks = new int[columns.size()];
        for (int index = 0; index < columns.size(); index++) {
            FeedColumn column = columns.get(index);
            List<KeyPath> paths = KeyPath.of(column);
            for (int alias = 0; alias < paths.size(); alias++) {
                Node node = root;
                for (String step : paths.get(alias).steps()) {
                    node = node.children.computeIfAbsent(step, absent -> new Node());
                }
                node.targets = ArrayUtils.add(
                        node.targets,
                        new Target(
                                index,
                                2 * alias,
                                column.type().equals("JSON") && column.expr().isEmpty()));
            }
        }
    }

    /** Reads the object at whose start the parser is. */
    void extract(JsonCursor cursor) throws IOException {
        fields.clear();
        for (int column = 0; column < ranks.length; column++) {
            fields.addNull();
            ranks[column] = UNSET;
        }
        readValue(cursor, root, JsonToken.START_OBJECT, 0);
    }

    FieldBuffer getFields() {
        return fields;
    }

    List<String> describeDrift() {
        Set<String> names = keys.keySet().stream().map(ColumnMatcher::normalize).collect(Collectors.toSet());
        Set<String> found = schema.getColumns().stream()
                .filter(column -> KeyPath.of(column).stream()
                        .anyMatch(path -> path.getFirstKey()
                                .map(key -> names.contains(ColumnMatcher.normalize(key)))
                                .orElse(true)))
                .map(FeedColumn::name)
                .collect(Collectors.toSet());
        List<String> unused = keys.entrySet().stream()
                .filter(key -> key.getValue().node() == null)
                .map(Map.Entry::getKey)
                .toList();
        return keys.isEmpty() ? List.of() : ColumnMatcher.describeDrift(schema, found, unused);
    }

    private void readValue(JsonCursor cursor, @Nullable Node node, JsonToken token, int penalty) throws IOException {
        if (node == null) {
            cursor.getParser().skipChildren();
        } else if (token.isStructStart()) {
            readContainer(cursor, node, token, penalty);
        } else if (token != JsonToken.VALUE_NULL) {
            for (Target target : node.targets) {
                int start = fields.getAppendedSize();
                appendScalar(cursor.getParser(), target.isJson() && token == JsonToken.VALUE_STRING);
                assign(target, penalty, start);
            }
        }
    }

    private void readContainer(JsonCursor cursor, Node node, JsonToken token, int penalty) throws IOException {
        JsonParser parser = cursor.getParser();
        long startOffset = node.targets.length == 0 ? 0 : cursor.getTokenOffset();
        if (token == JsonToken.START_ARRAY) {
            for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                readValue(
                        cursor,
                        node.children.isEmpty() ? null : node.children.get(Integer.toString(index)),
                        parser.currentToken(),
                        penalty);
            }
        } else if (node.equals(root)) {
            readTopLevelFields(cursor, parser);
        } else {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                readValue(cursor, node.children.get(name), parser.nextToken(), penalty);
            }
        }
        for (Target target : node.targets) {
            int start = fields.getAppendedSize();
            appendMinified(cursor, startOffset);
            assign(target, penalty, start);
        }
    }

    private void readTopLevelFields(JsonCursor cursor, JsonParser parser) throws IOException {
        for (int index = 0; ; index = (index + 1) % MAX_EXPECTED_KEY_COUNT) {
            Key key = expectedKeys[index];
            if (key == null || !parser.nextFieldName(key.name())) {
                if ((key == null ? parser.nextToken() : parser.currentToken()) != JsonToken.FIELD_NAME) {
                    return;
                }
                key = resolveKey(parser.currentName());
                // Only an ASCII name is certain to have an encoding.
                expectedKeys[index] = StringUtils.isAsciiPrintable(key.name().getValue()) ? key : null;
            }
            readValue(cursor, key.node(), parser.nextToken(), key.penalty());
        }
    }

    private Key resolveKey(String name) {
        Key key = keys.get(name);
        if (key == null) {
            key = root.children.containsKey(name)
                    ? new Key(new SerializedString(name), root.children.get(name), 0)
                    : new Key(
                            new SerializedString(name),
                            root.children.entrySet().stream()
                                    .filter(child -> ColumnMatcher.normalize(child.getKey())
                                            .equals(ColumnMatcher.normalize(name)))
                                    .map(Map.Entry::getValue)
                                    .findFirst()
                                    .orElse(null),
                            1);
            if (keys.size() < FileLimits.MAX_COLUMN_COUNT || key.penalty() == 0) {
                keys.put(name, key);
            }
        }
        return key;
    }

    private void assign(Target target, int penalty, int start) {
        if (target.rank() + penalty < ranks[target.column()]) {
            ranks[target.column()] = target.rank() + penalty;
            fields.set(target.column(), start, fields.getAppendedSize());
        }
    }

    private void appendScalar(JsonParser parser, boolean quoted) throws IOException {
        if (!quoted && fields.appendAscii(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength())) {
            return;
        }
        String text = parser.getText();
        if (text.codePoints().anyMatch(codePoint -> Character.getType(codePoint) == Character.SURROGATE)) {
            throw new JsonParseException(parser, "A string has an unpaired surrogate");
        }
        byte[] bytes = (quoted
                        ? '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"'
                        : text)
                .getBytes(StandardCharsets.UTF_8);
        fields.append(bytes, 0, bytes.length);
    }

    /** Copies the container that has just ended without the white space between its tokens. Serializing it would change its numbers. */
    private void appendMinified(JsonCursor cursor, long startOffset) throws JsonParseException {
        byte[] bytes = cursor.getBuffer().getBytes();
        int start = cursor.getBuffer().toIndex(startOffset);
        int end = cursor.getBuffer().toIndex(cursor.getOffset());
        if (ByteScanner.indexOfNonAscii(bytes, start, end) < end && !ByteScanner.isValidUtf8(bytes, start, end)) {
            throw new JsonParseException(cursor.getParser(), "Invalid UTF-8");
        }
        boolean inString = false;
        for (int i = start; i < end; i++) {
            if (inString || bytes[i] > ' ') {
                fields.append(bytes[i]);
            }
            if (bytes[i] == '\\') {
                fields.append(bytes[++i]);
            } else if (bytes[i] == '"') {
                inString = !inString;
            }
        }
    }
}
