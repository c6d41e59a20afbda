package dev.freshet.query.postgres;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A message from the client. Each read consumes part of the body, and throws a protocol violation at its end. */
record FrontendMessage(char type, ByteBuffer body) {
    /** The type of the messages before and including the startup message, which have no type byte. */
    static final char UNTYPED = 0;

    static final int CANCEL_REQUEST = 80_877_102;
    static final int SSL_REQUEST = 80_877_103;
    static final int GSS_REQUEST = 80_877_104;

    boolean isRequest(int code) {
        return type == UNTYPED && body.getInt(0) == code;
    }

    char readByte() {
        return (char) (require(1).get() & 0xff);
    }

    int readShort() {
        return Short.toUnsignedInt(require(Short.BYTES).getShort());
    }

    int readInt() {
        return require(Integer.BYTES).getInt();
    }

    /** Reads a 16-bit count and then that many items. */
    <T> List<T> readList(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int count = readShort(); count > 0; count--) {
            items.add(item.get());
        }
        return items;
    }

    /** Reads a value with its length. Returns empty for NULL. */
    Optional<ByteBuffer> readField() {
        int length = readInt();
        return length == -1 ? Optional.empty() : Optional.of(readSlice(length));
    }

    String readString() {
        int length = 0;
        while (require(length + 1).get(body.position() + length) != 0) {
            length++;
        }
        String text = decodeUtf8(readSlice(length));
        body.get();
        return text;
    }

    static String decodeUtf8(ByteBuffer bytes) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new PostgresException("22021", "The text is not valid UTF-8.");
        }
    }

    private ByteBuffer readSlice(int length) {
        ByteBuffer slice = require(length).slice(body.position(), length);
        body.position(body.position() + length);
        return slice;
    }

    private ByteBuffer require(int length) {
        if (length < 0 || body.remaining() < length) {
            throw new PostgresException(
                    PostgresException.PROTOCOL_VIOLATION,
                    "A message of " + body.limit() + " bytes ends inside a field.");
        }
        return body;
    }
}
