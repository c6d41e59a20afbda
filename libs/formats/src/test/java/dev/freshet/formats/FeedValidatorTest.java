package dev.freshet.formats;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedValidatorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {columns: {t: {type: date, format: '%H:%M'}}}                 | has no date
            {columns: {t: {type: date, format: '%Y %I:%M'}}}              | without %p
            {columns: {t: {type: date, format: '%Y %Q'}}}                 | %Q
            {columns: {a: {type: int, expr: b}, b: {type: int, expr: a}}} | in a cycle
            {columns: {a: {type: int, from: '$.a[*]'}}, format: json}     | not a path
            {columns: {a: int}, format: json, records: '$.a[*]'}          | not a path
            {columns: {a: int}, csv: {footer: 'x*'}}                      | matches every line
            {columns: {a: int}, format: lines, pattern: '(?<b>.)'}        | no group (?<a>
            {columns: {a: int}, format: lines, pattern: '(?<a>.)(?=x)'}   | RE2
            """)
    void rejectsDefinitionThatWouldMisread(String yaml, String message) {
        assertThat(new TestFeed(yaml).validate().values())
                .singleElement()
                .asString()
                .contains(message);
    }
}
