package dev.freshet.ingest.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.definition.FeedColumn;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumDecoderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        DECIMAL(10,2) | "BNI="                        | "12.34"
        DECIMAL(10,2) | "+y4="                        | "-12.34"
        DECIMAL(10,2) | "12.5"                        | "12.5"
        DECIMAL(10,2) | {"scale": 3, "value": "BNI="} | "1.234"
        DATE          | -1                            | "1969-12-31"
        TIMESTAMP     | 1735725600123456              | "2025-01-01T10:00:00.123456"
        TIMESTAMP     | "2025-01-01T10:00:00Z"        | "2025-01-01T10:00:00Z"
        JSON          | "{\\"a\\": 1.50}"             | {"a":1.50}
        BIGINT        | 9007199254740993              | 9007199254740993
        """)
    void convertsByDeclaredTypeWithoutSchema(String type, String value, String expected) throws PoisonRecordException {
        assertThat(decodeEvent(type, "{\"op\": \"c\", \"after\": {\"v\": " + value + "}}")
                        .row()
                        .get("v"))
                .hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        org.apache.kafka.connect.data.Decimal | "BNI="              | 1.234
        io.debezium.time.Timestamp            | 1735725600123       | 2025-01-01T10:00:00.123
        io.debezium.time.NanoTimestamp        | 1735725600000000999 | 2025-01-01T10:00:00
        io.debezium.time.MicroTime            | 86400000000         | 24:00:00
        io.debezium.time.Time                 | 1500                | 00:00:01.5
        """)
    void convertsBySchema(String typeName, String value, String expected) throws PoisonRecordException {
        String schema = "{\"fields\": [{\"field\": \"after\", \"fields\": [{\"field\": \"v\", \"name\": \"" + typeName
                + "\", \"parameters\": {\"scale\": \"3\"}}]}]}";

        assertThat(decodeEvent(
                                "VARCHAR",
                                "{\"schema\": " + schema + ", \"payload\": {\"op\": \"r\", \"after\": {\"v\": " + value
                                        + "}}}")
                        .row()
                        .get("v")
                        .asText())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"__debezium_unavailable_value\"",
                "[\"__debezium_unavailable_value\"]",
                "\"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==\""
            })
    void removesPlaceholderOfUnchangedColumn(String placeholder) throws PoisonRecordException {
        DebeziumDecoder.ChangeEvent event =
                decodeEvent("VARCHAR", "{\"op\": \"u\", \"after\": {\"V\": " + placeholder + "}}");

        assertThat(event.row()).isEmpty();
        assertThat(event.unchangedColumns()).extracting(FeedColumn::name).containsExactly("v");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\": 1}",
                "{\"op\": \"c\"}",
                "{\"op\": \"c\", \"after\": {\"v\": \"1234\"}}",
                "{\"op\": \"c\", \"after\": {\"v\": {\"scale\": 2000000000, \"value\": \"AQ==\"}}}"
            })
    void rejectsMalformedOrAmbiguousEvent(String json) {
        assertThatThrownBy(() -> decodeEvent("DECIMAL(10,2)", json)).isInstanceOf(PoisonRecordException.class);
    }

    private static DebeziumDecoder.ChangeEvent decodeEvent(String type, String json) throws PoisonRecordException {
        FeedColumn column = new FeedColumn("v", type, List.of(), List.of(), Optional.empty(), false, Optional.empty());
        return new DebeziumDecoder(List.of(column))
                .decodeEvent(TopicRecordDecoder.tryParseJson(json.getBytes(StandardCharsets.UTF_8))
                        .orElseThrow());
    }
}
