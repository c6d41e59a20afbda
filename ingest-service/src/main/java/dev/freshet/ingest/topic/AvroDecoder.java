package dev.freshet.ingest.topic;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Decodes Avro in Confluent's framing (a zero byte, a four-byte schema id, the datum) to JSON. It walks the writer's
 * schema itself, because Avro's generic reader allocates whatever length a corrupt record declares. Not thread-safe.
 */
final class AvroDecoder {
    private static final int HEADER_LENGTH = 5;
    private static final int MAX_DEPTH = 200;

    /** Nulls and empty records take no bytes, so the record's length does not bound their number. */
    private static final int MAX_EMPTY_VALUE_COUNT = 100_000;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final SchemaRegistryClient registry;
    private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private int recordLength;
    private long remainingValueCount;

    AvroDecoder(SchemaRegistryClient registry) {
        this.registry = registry;
    }

    static boolean isFramed(byte[] bytes) {
        return bytes.length >= HEADER_LENGTH && bytes[0] == 0;
    }

    JsonNode decodeDatum(byte[] bytes) throws PoisonRecordException {
        if (!isFramed(bytes)) {
            throw new PoisonRecordException("The record does not start with a zero byte and a schema id.");
        }
        int schemaId = ByteBuffer.wrap(bytes).getInt(1);
        Schema schema = registry.getSchema(schemaId);
        recordLength = bytes.length;
        remainingValueCount = 2L * bytes.length + MAX_EMPTY_VALUE_COUNT;
        decoder = DecoderFactory.get().binaryDecoder(bytes, HEADER_LENGTH, bytes.length - HEADER_LENGTH, decoder);
        try {
            JsonNode datum = readValue(schema, 0);
            if (!decoder.isEnd()) {
                throw new IOException("Bytes remain after the datum");
            }
            return datum;
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw new PoisonRecordException("The record is not valid Avro for schema id " + schemaId + ".");
        }
    }

    private JsonNode readValue(Schema schema, int depth) throws IOException, PoisonRecordException {
        if (depth > MAX_DEPTH || --remainingValueCount < 0) {
            throw new IOException("The datum is too deep or too large");
        }
        JsonNode value = switch (schema.getType()) {
            case NULL -> NODES.nullNode();
            case BOOLEAN -> NODES.booleanNode(decoder.readBoolean());
            case INT -> NODES.numberNode(decoder.readInt());
            case LONG -> NODES.numberNode(decoder.readLong());
            case FLOAT -> NODES.numberNode(decoder.readFloat());
            case DOUBLE -> NODES.numberNode(decoder.readDouble());
            case STRING -> NODES.textNode(readString());
            case BYTES -> NODES.textNode(Base64.getEncoder().encodeToString(readBytes(decoder.readLong())));
            case FIXED -> NODES.textNode(Base64.getEncoder().encodeToString(readBytes(schema.getFixedSize())));
            case ENUM -> NODES.textNode(schema.getEnumSymbols().get(decoder.readEnum()));
            case UNION -> readValue(schema.getTypes().get(decoder.readIndex()), depth + 1);
            case RECORD -> readRecord(schema, depth + 1);
            case ARRAY -> readArray(schema.getElementType(), depth + 1);
            case MAP -> readMap(schema.getValueType(), depth + 1);
        };
        if (!schema.hasProps()) {
            return value;
        }
        String typeName =
                schema.getProp("logicalType") != null ? schema.getProp("logicalType") : schema.getProp("connect.name");
        return typeName == null
                ? value
                : LogicalTypes.convertValue(
                        typeName, schema.getObjectProp("scale") instanceof Number scale ? scale.intValue() : 0, value);
    }

    private JsonNode readRecord(Schema schema, int depth) throws IOException, PoisonRecordException {
        ObjectNode record = NODES.objectNode();
        for (Schema.Field field : schema.getFields()) {
            record.set(field.name(), readValue(field.schema(), depth));
        }
        return record;
    }

    private JsonNode readArray(Schema elementSchema, int depth) throws IOException, PoisonRecordException {
        ArrayNode array = NODES.arrayNode();
        for (long count = decoder.readArrayStart(); count > 0; count = decoder.arrayNext()) {
            for (long index = 0; index < count; index++) {
                array.add(readValue(elementSchema, depth));
            }
        }
        return array;
    }

    private JsonNode readMap(Schema valueSchema, int depth) throws IOException, PoisonRecordException {
        ObjectNode map = NODES.objectNode();
        for (long count = decoder.readMapStart(); count > 0; count = decoder.mapNext()) {
            for (long index = 0; index < count; index++) {
                map.set(readString(), readValue(valueSchema, depth));
            }
        }
        return map;
    }

    private String readString() throws IOException {
        return StandardCharsets.UTF_8
                .newDecoder()
                .decode(ByteBuffer.wrap(readBytes(decoder.readLong())))
                .toString();
    }

    private byte[] readBytes(long length) throws IOException {
        if (length < 0 || length > recordLength) {
            throw new IOException("Invalid length " + length);
        }
        byte[] bytes = new byte[(int) length];
        decoder.readFixed(bytes);
        return bytes;
    }
}
