package dev.freshet.query.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.query.dialect.DialectTranslator;
import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.dialect.PostgresType;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Seeded fuzzing of everything that parses a client's bytes. Bad input may cause only a {@link PostgresException}. */
class FrontendDecoderTest {
    private static final byte[] STARTUP = {0, 0, 0, 9, 0, 3, 0, 0, 0};
    private static final List<String> WORDS = List.of(
            "copy",
            "declare",
            "fetch",
            "set",
            "show",
            "reset",
            "rollback",
            "to",
            "from",
            "for",
            "with",
            "stdout",
            "delimiter",
            "all",
            "(",
            ")",
            ",",
            ";",
            "'",
            "\"",
            "$1",
            "$$",
            "::",
            "regclass",
            ".",
            "public",
            "information_schema",
            "generate_series",
            "select",
            "any",
            "'{1,'",
            "[",
            "/*",
            "--",
            "\n",
            "7",
            "é");

    private final Random random = new Random(20);

    @Test
    void decodesTheSameMessagesHoweverTheBytesAreSplit() {
        List<String> queries = IntStream.range(0, 200)
                .mapToObj(i -> "x".repeat(random.nextInt(300)))
                .toList();
        MessageBuffer stream = new MessageBuffer().putBytes(STARTUP);
        queries.forEach(query -> stream.begin('Q').putString(query).end());

        assertThat(decodeInPieces(stream.toByteArray()).stream().skip(1).map(FrontendMessage::readString))
                .isEqualTo(queries);
    }

    @Test
    void rejectsOversizedMessageBeforeItsBodyArrives() {
        assertThatThrownBy(() -> new FrontendDecoder().decode(Buffer.buffer("GET / HTTP/1.1")))
                .isInstanceOf(PostgresException.class)
                .hasMessageContaining("65536 bytes");
    }

    @Test
    void rejectsCorruptedStreamsWithProtocolErrors() {
        assertFailsCleanly(() -> {
            byte[] bytes = new MessageBuffer()
                    .putBytes(STARTUP)
                    .begin('B')
                    .putString("portal")
                    .putShort(1)
                    .putInt(2)
                    .putShort(7)
                    .end()
                    .toByteArray();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            for (FrontendMessage message : decodeInPieces(bytes)) {
                message.readString();
                message.readList(message::readField);
            }
        });
    }

    @Test
    void rejectsRandomParametersWithDataErrors() {
        assertFailsCleanly(() -> {
            byte[] bytes = new byte[random.nextInt(9) * 4];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) (random.nextBoolean() ? random.nextInt(2) : random.nextInt());
            }
            PostgresType type = List.of(PostgresType.values()).get(random.nextInt(PostgresType.values().length));
            ParameterDecoder.decode(
                    new PostgresColumnType(type, random.nextBoolean(), -1),
                    ByteBuffer.wrap(bytes),
                    random.nextBoolean(),
                    1);
        });
    }

    @Test
    void rejectsRandomStatementsWithSyntaxErrors() {
        assertFailsCleanly(() -> {
            String sql = random.ints(random.nextInt(8), 0, WORDS.size())
                    .mapToObj(WORDS::get)
                    .collect(Collectors.joining(" "));
            DialectTranslator.translate(sql, true);
            StatementParser.split(sql).forEach(StatementParser::parse);
        });
    }

    private static void assertFailsCleanly(Runnable attempt) {
        int attemptCount = 5000;
        int rejectedCount = 0;
        for (int i = 0; i < attemptCount; i++) {
            try {
                attempt.run();
            } catch (PostgresException e) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isBetween(1, attemptCount - 1);
    }

    private List<FrontendMessage> decodeInPieces(byte[] bytes) {
        FrontendDecoder decoder = new FrontendDecoder();
        List<FrontendMessage> messages = new ArrayList<>();
        for (int start = 0; start < bytes.length; ) {
            int end = Math.min(bytes.length, start + 1 + random.nextInt(40));
            messages.addAll(decoder.decode(Buffer.buffer(Arrays.copyOfRange(bytes, start, end))));
            start = end;
        }
        return messages;
    }
}
