package dev.freshet.ingest.topic;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Utf8;
import dev.freshet.formats.parser.Message;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.time.Times;
import dev.freshet.service.kafka.KafkaCluster;
import jakarta.ws.rs.DELETE;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Converts Kafka records to the messages that the format readers take. Not thread-safe. */
final class TopicRecordDecoder {
    private static final String OLD_KEY_HEADER = "__debezium.oldkey";
    private static final int MAX_REJECT_BYTES = 4_000;

    /** Keeps every digit of a number, since the JSON is written again. */
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /**
     * What a record means for the table.
     *
     * @param landedAt see {@link KeyLog#LANDED_AT}
     * @param message empty if the record has neither a row nor a reject
     * @param truncates whether it is a Debezium truncate event
     */
    record DecodedRecord(
            Instant landedAt,
            Optional<Message> message,
            boolean truncates,
            Optional<KeyChangeResolver.KeyChange> keyChange) {
        DecodedRecord(Instant landedAt, Optional<Message> message, boolean truncates) {
            this(landedAt, message, truncates, Optional.empty());
        }
    }

    private final Feed feed;
    private final Optional<AvroDecoder> avro;
    private final Optional<DebeziumDecoder> debezium;
    private final List<String> metadataNames;

    TopicRecordDecoder(Feed feed, KafkaCluster cluster) {
        this.feed = feed;
        this.avro = feed.format() == Feed.FileFormat.AVRO
                ? Optional.of(new AvroDecoder(new SchemaRegistryClient(cluster.requireRegistry())))
                : Optional.empty();
        this.debezium = feed.topic().filter(TopicSource::debezium).map(source -> new DebeziumDecoder(feed.columns()));
        this.metadataNames = feed.columns().stream()
                .flatMap(column -> column.metadata().stream())
                .distinct()
                .toList();
    }

    static Optional<JsonNode> tryParseJson(byte[] bytes) {
        try {
            return Optional.of(JSON.readTree(bytes)).filter(node -> !node.isMissingNode());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /**
     * Decodes a record. A poison record becomes a message with an error; an unavailable registry is thrown.
     *
     * @param minLandedAt the landing time of the partition's previous record
     */
    DecodedRecord decodeRecord(
            ConsumerRecord<byte[], byte[]> record, long position, Instant minLandedAt, Instant maxLandedAt) {
        UnaryOperator<Instant> clamp = time -> Times.max(minLandedAt, Times.min(time, maxLandedAt));
        Instant landedAt = clamp.apply(Instant.ofEpochMilli(record.timestamp()));
        try {
            if (record.value() == null) {
                // Debezium's times precede the records' timestamps, so its tombstone must not advance the partition's
                // time.
                return decodeTombstone(
                        record,
                        position,
                        debezium.isPresent() && minLandedAt.isAfter(Instant.EPOCH) ? minLandedAt : landedAt);
            }
            if (debezium.isPresent()) {
                DebeziumDecoder.ChangeEvent event = debezium.get().decodeEvent(parseValue(record.value()));
                return decodeChangeEvent(
                        record, position, event.processedAt().map(clamp).orElse(landedAt), event);
            }
            return createRow(
                    record,
                    position,
                    landedAt,
                    avro.isPresent() ? encodeJson(parseValue(record.value())) : record.value(),
                    false,
                    "");
        } catch (PoisonRecordException e) {
            byte[] bytes =
                    Objects.requireNonNullElse(record.value(), Objects.requireNonNullElse(record.key(), new byte[0]));
            byte[] text = formatBytes(Arrays.copyOf(bytes, Math.min(bytes.length, MAX_REJECT_BYTES)))
                    .getBytes(StandardCharsets.UTF_8);
            return new DecodedRecord(
                    landedAt,
                    Optional.of(new Message(position, text, Map.of(), Optional.ofNullable(e.getMessage()))),
                    false);
        }
    }

    private DecodedRecord decodeChangeEvent(
            ConsumerRecord<byte[], byte[]> record, long position, Instant landedAt, DebeziumDecoder.ChangeEvent event)
            throws PoisonRecordException {
        return switch (event.operation()) {
            case IGNORE -> new DecodedRecord(landedAt, Optional.empty(), false);
            case TRUNCATE -> new DecodedRecord(landedAt, Optional.empty(), true);
            case DELETE ->
                createRow(
                        record,
                        position,
                        landedAt,
                        encodeJson(event.row().isEmpty() ? decodeKeyRow(record) : event.row()),
                        true,
                        "");
            case UPSERT -> {
                List<String> unchangedColumns = event.unchangedColumns().stream()
                        .map(FeedColumn::name)
                        .distinct()
                        .toList();
                DecodedRecord row = createRow(
                        record,
                        position,
                        landedAt,
                        encodeJson(event.row()),
                        false,
                        unchangedColumns.stream().map(KeyLog::formatUnchanged).collect(Collectors.joining()));
                Header oldKey = record.headers().lastHeader(OLD_KEY_HEADER);
                yield unchangedColumns.isEmpty() || oldKey == null || oldKey.value() == null
                        ? row
                        : new DecodedRecord(
                                landedAt,
                                row.message(),
                                false,
                                Optional.of(new KeyChangeResolver.KeyChange(
                                        position, landedAt, decodeOldKey(oldKey.value()), unchangedColumns)));
            }
        };
    }

    /** A tombstone deletes its key. A table without a primary key has nothing to delete. */
    private DecodedRecord decodeTombstone(ConsumerRecord<byte[], byte[]> record, long position, Instant landedAt)
            throws PoisonRecordException {
        if (feed.primaryKey().isEmpty() || record.key() == null) {
            return new DecodedRecord(landedAt, Optional.empty(), false);
        }
        if (feed.format() != Feed.FileFormat.JSON && feed.format() != Feed.FileFormat.AVRO) {
            throw new PoisonRecordException(
                    "A tombstone deletes a key only in the formats json and avro; use `delete_when`.");
        }
        return createRow(record, position, landedAt, encodeJson(decodeKeyRow(record)), true, "");
    }

    /** The record's key is an object with the key columns, or the value of the only key column. */
    private ObjectNode decodeKeyRow(ConsumerRecord<byte[], byte[]> record) throws PoisonRecordException {
        JsonNode key = record.key() == null ? NullNode.getInstance() : parseKey(record.key());
        if (key instanceof ObjectNode object) {
            return debezium.isPresent() ? debezium.get().decodeKey(object) : object;
        }
        List<FeedColumn> keyColumns = getKeyColumns();
        return keyColumns.size() == 1
                ? JSON.createObjectNode().set(getFieldName(keyColumns.get(0)), key)
                : JSON.createObjectNode();
    }

    private Map<String, String> decodeOldKey(byte[] header) throws PoisonRecordException {
        Map<String, JsonNode> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        debezium.orElseThrow().decodeKey(parseKey(header)).forEachEntry(fields::put);
        return getKeyColumns().stream()
                .collect(Collectors.toMap(
                        FeedColumn::name,
                        column -> fields.getOrDefault(getFieldName(column), NullNode.getInstance())
                                .asText()));
    }

    private List<FeedColumn> getKeyColumns() {
        List<String> names = feed.primaryKey().orElseThrow().columns();
        return feed.columns().stream()
                .filter(column -> names.stream().anyMatch(column.name()::equalsIgnoreCase))
                .toList();
    }

    private static String getFieldName(FeedColumn column) {
        return column.from().isEmpty()
                ? column.name()
                : DebeziumDecoder.getTopLevelField(column.from().get(0));
    }

    private JsonNode parseKey(byte[] key) throws PoisonRecordException {
        if (avro.isPresent() && AvroDecoder.isFramed(key)) {
            return avro.get().decodeDatum(key);
        }
        return tryParseJson(key)
                .filter(node -> node.isObject() || node.isTextual())
                .orElseGet(() -> TextNode.valueOf(formatBytes(key)));
    }

    private JsonNode parseValue(byte[] value) throws PoisonRecordException {
        return avro.isPresent()
                ? avro.get().decodeDatum(value)
                : tryParseJson(value).orElseThrow(() -> new PoisonRecordException("The record is not valid JSON."));
    }

    private DecodedRecord createRow(
            ConsumerRecord<byte[], byte[]> record,
            long position,
            Instant landedAt,
            byte[] value,
            boolean isDeletion,
            String unchangedColumns)
            throws PoisonRecordException {
        Map<String, String> metadata = metadataNames.isEmpty() ? Map.of() : new HashMap<>();
        for (String name : metadataNames) {
            String text = switch (name) {
                case TopicSource.KEY -> record.key() == null ? null : formatKey(record.key());
                case TopicSource.TIMESTAMP ->
                    record.timestamp() < 0
                            ? null
                            : Instant.ofEpochMilli(record.timestamp()).toString();
                case TopicSource.PARTITION -> Integer.toString(record.partition());
                case TopicSource.OFFSET -> Long.toString(record.offset());
                case KeyLog.LANDED_AT -> landedAt.toString();
                case KeyLog.TOMBSTONE -> Boolean.toString(isDeletion);
                case KeyLog.UNCHANGED -> unchangedColumns;
                default ->
                    formatHeader(record.headers().lastHeader(name.substring(TopicSource.HEADER_PREFIX.length())));
            };
            if (text != null) {
                metadata.put(name, text);
            }
        }
        return new DecodedRecord(
                landedAt, Optional.of(new Message(position, value, metadata, Optional.empty())), false);
    }

    private String formatKey(byte[] key) throws PoisonRecordException {
        if (avro.isEmpty() || !AvroDecoder.isFramed(key)) {
            return formatBytes(key);
        }
        JsonNode datum = avro.get().decodeDatum(key);
        return datum.isTextual() ? datum.asText() : datum.toString();
    }

    private static @Nullable String formatHeader(@Nullable Header header) {
        return header == null || header.value() == null ? null : formatBytes(header.value());
    }

    /** Bytes that are not UTF-8 become Base64, so that distinct keys stay distinct. */
    private static String formatBytes(byte[] bytes) {
        return Utf8.isWellFormed(bytes)
                ? new String(bytes, StandardCharsets.UTF_8)
                : Base64.getEncoder().encodeToString(bytes);
    }

    private static byte[] encodeJson(JsonNode value) {
        return value.toString().getBytes(StandardCharsets.UTF_8);
    }
}
