package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FieldsDirectiveTest {
    private static final String TABLE =
            "columns: {uri: {type: text, from: [cs-uri-stem, uri]}, sent: {type: bigint, from: [sc-bytes, sent]}}";

    @Test
    void followsDirectiveThatChangesInMidFile() {
        TestFeed.Result result = TestFeed.load(TABLE, """
                #Software: Microsoft Internet Information Services 10.0
                #Fields: date cs-uri-stem sc-bytes
                2025-03-10 /a,b 5000
                2025-03-10 "/b c" -
                #Date: 2025-03-10 11:00:00
                #Fields: date cs-bytes cs-uri-stem
                2025-03-10 99999 /c
                2025-03-10 /d
                """);
        assertThat(result.rows()).containsExactly("/a,b|5000", "/b c|NULL", "/c|NULL");
        assertThat(result.getRejectedLines()).containsExactly(8);
        assertThat(result.getOutcome(0).drift()).contains("Missing: 'sent'.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#Version: 1.0\n#Fields: sc-bytes x-agent cs-uri-stem\n7\t\"a b\t/a\n",
                "#separator \\x09\n#unset_field\t-\n#fields\tsent\tagent\turi\n#types\tcount\tstring\tstring\n7\t\"a b\t/a\n#close\t2025-03-10-11-00-00\n",
                "#Software: Microsoft Exchange Server\r\n#Fields: sent,agent,uri\r\n7,\"a, b\",/a\r\n"
            })
    void readsCloudFrontZeekAndExchange(String text) {
        TestFeed.Result result = TestFeed.load(TABLE, text);
        assertThat(result.rows()).containsExactly("/a|7");
        assertThat(result.rejects()).isEmpty();
    }

    @Test
    void readsLogWithoutRecords() {
        assertThat(TestFeed.load(TABLE, "#Fields: uri sent\n").getOutcome(0).rejected())
                .isZero();
    }
}
