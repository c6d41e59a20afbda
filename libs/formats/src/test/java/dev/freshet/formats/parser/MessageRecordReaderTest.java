package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageRecordReaderTest {
    private static Message createMessage(long position, String value) {
        return new Message(
                position,
                value.getBytes(StandardCharsets.UTF_8),
                Map.of("offset", Long.toString(position)),
                Optional.empty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            format: json                              | {"n": 1, "s": "a"} | {"n": "x", "s": "b"} | {"n":
            format: csv                               | 1,a                | x,b                  | 1,"b
            ~format: lines, pattern: '(?<n>.) (?<s>.)'~ | 1 a                | x b                  | 1
            """)
    void rejectsMessagesIndividually(String keys, String valid, String unconvertible, String malformed) {
        List<Message> messages = List.of(
                createMessage(10, malformed),
                createMessage(11, valid),
                createMessage(12, unconvertible),
                new Message(13, new byte[0], Map.of(), Optional.of("No schema.")),
                createMessage(14, ""),
                createMessage(15, valid));
        TestFeed.Result result = new TestFeed(
                        "{" + keys + ", columns: {n: int, s: text, o: {type: bigint, metadata: offset}}}")
                .addMessages(messages)
                .query("FROM feed");
        assertThat(result.rows()).containsExactly("1|a|11|11", "1|a|15|15");
        assertThat(result.getRejectedLines()).containsExactly(10, 12, 13);
        assertThat(result.rejects().get(1)).endsWith("|" + unconvertible);
    }
}
