package dev.freshet.definitions.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.definition.Check;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.RefreshPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionParserTest {
    private static Definition parseValid(String text) {
        DefinitionParseResult parsed = DefinitionParser.parse(DefinitionFile.of("t", text));
        assertThat(parsed).isInstanceOf(DefinitionParseResult.Valid.class);
        return ((DefinitionParseResult.Valid) parsed).definition();
    }

    private static List<String> parseProblems(String text) {
        return ((DefinitionParseResult.Invalid) DefinitionParser.parse(DefinitionFile.of("t", text)))
                .problems().stream().map(Object::toString).toList();
    }

    @Test
    void readsEveryKeyOfARawTable() {
        Definition definition = parseValid("""
                files: ./feeds/{poller}.csv
                columns:
                  polled: {type: Timestamp, from: [At, When], format: [iso, "%d/%m/%Y"], required: true}
                  price: {type: decimal(10, 2), expr: cents / 100}
                  no: boolean
                csv: {delimiter: '\\t', decimal: ',', header: false, skip: 2, nulls: [NA, null, ''], encoding: Latin-1}
                timezone: Europe/Paris
                where: price > 0
                settle: 0s
                lateness: 90m
                late: reject
                on_change: append
                on_delete: retract
                load: false
                extract: unpack
                finder: search
                time: polled
                partition: 5m
                keep: 7d
                rollup: {after: 2d, to: 1d}
                priority: 2.5
                target: 500ms
                index: price
                correlate: {ended: {before: -1s, after: 30m}}
                description: Polls.
                """);

        Feed feed = new Feed(
                "feeds/{poller}.csv",
                List.of(
                        new FeedColumn(
                                "polled",
                                "TIMESTAMP",
                                List.of("At", "When"),
                                List.of("iso", "%d/%m/%Y"),
                                Optional.empty(),
                                true),
                        new FeedColumn(
                                "price", "DECIMAL(10,2)", List.of(), List.of(), Optional.of("cents / 100"), false),
                        new FeedColumn("no", "BOOLEAN", List.of(), List.of(), Optional.empty(), false)),
                Feed.FileFormat.CSV,
                Optional.empty(),
                Optional.empty(),
                new Feed.CsvOptions(
                        Optional.of("\t"),
                        Optional.of(","),
                        false,
                        Optional.of(2),
                        List.of("NA", "null", ""),
                        Optional.of("latin-1"),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()),
                ZoneId.of("Europe/Paris"),
                Optional.of("price > 0"),
                Duration.ZERO,
                Optional.of(Duration.ofMinutes(90)),
                Feed.LateRowPolicy.REJECT,
                Feed.OnChange.APPEND,
                Feed.OnDelete.RETRACT,
                false,
                Optional.of("unpack"),
                Optional.of("search"),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        assertThat(definition)
                .isEqualTo(new Definition(
                        feed,
                        Optional.of("polled"),
                        Duration.ofMinutes(5),
                        Optional.of(Duration.ofDays(7)),
                        Optional.of(new Definition.Rollup(Duration.ofDays(2), Duration.ofDays(1))),
                        2.5,
                        Optional.of(Duration.ofMillis(500)),
                        List.of("price"),
                        Map.of("ended", new Definition.Correlation(Duration.ofSeconds(-1), Duration.ofMinutes(30))),
                        List.of(),
                        Optional.of("Polls."),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()));
    }

    @Test
    void readsJsonIndentedWithTabs() {
        Definition definition = parseValid("{\n\t\"sql\": \"FROM a\",\n\t\"time\": \"t\",\n\t\"refresh\": \"5m\","
                + "\n\t\"reads\": {\"A\": {\"before\": \"15m\", \"after\": \"all\"}}\n}");

        assertThat(definition.origin())
                .isEqualTo(new Derivation(
                        "FROM a",
                        List.of(),
                        Map.of("a", new Bounds.Shift(Optional.of(Duration.ofMinutes(15)), Optional.empty())),
                        new RefreshPolicy.Periodic(Duration.ofMinutes(5))));
    }

    @Test
    void readsEveryKindOfCheck() {
        List<Check> checks = parseValid("""
                sql: FROM a
                checks:
                  one: {fd: {from: [router], to: region, tableau: [{kind: edge}]}, confidence: 0.99, by: [kind]}
                  two: {key: [router, "date_trunc('hour', t)"], where: up}
                  three: {group: [router], having: "count(*) >= 5"}
                  four: {references: {columns: [router], table: Inventory, to: [name]}}
                  five: {assert: "cpu BETWEEN 0 AND 100", on_fail: hold}
                """).checks();

        assertThat(checks)
                .extracting(Check::constraint)
                .containsExactly(
                        new Check.FunctionalDependency(
                                List.of("router"),
                                List.of("region"),
                                List.of(Map.of("kind", new Check.PatternTerm.Equal("edge")))),
                        new Check.UniqueKey(List.of("router", "date_trunc('hour', t)")),
                        new Check.GroupCondition(List.of("router"), "count(*) >= 5"),
                        new Check.Inclusion(List.of("router"), "inventory", List.of("name")),
                        new Check.Assertion("cpu BETWEEN 0 AND 100"));
        assertThat(checks).extracting(Check::confidence).containsExactly(0.99, 1.0, 1.0, 1.0, 1.0);
        assertThat(checks.get(0).by()).containsExactly("kind");
        assertThat(checks.get(1).where()).contains("up");
        assertThat(checks.get(4).onFail()).isEqualTo(Check.OnFail.HOLD);
    }

    @Test
    void reportsAllProblemsOfStandaloneCheck() {
        assertThatThrownBy(() -> CheckParser.parse("asked", "{\"group\": [\"a\"], \"confidence\": 2}"))
                .hasMessage("`check` needs `having`. `check.confidence` must be a number from 0 to 1, not '2'.");
    }

    @Test
    void reportsAllProblemsAtOnceWithTheirLines() {
        assertThat(parseProblems("""
                        files: a/*.csv
                        columns:
                          a: timestmap
                          b: {type: text, form: B}
                        time: a
                        partiton: 5m
                        keep: 3 weeks
                        """))
                .satisfiesExactly(
                        first -> assertThat(first)
                                .startsWith("tables/t.yaml:3: ")
                                .endsWith("Did you mean 'timestamp'?"),
                        second -> assertThat(second).startsWith("tables/t.yaml:4: Unknown key 'form' in `columns.b`."),
                        third -> assertThat(third)
                                .isEqualTo(
                                        "tables/t.yaml:6: Unknown key 'partiton'. The nearest valid key is 'partition'."),
                        fourth -> assertThat(fourth)
                                .startsWith("tables/t.yaml:7: `keep`")
                                .contains("not a duration"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ~~ | is empty
            [a, b] | must be a map
            {time: t} | needs one of `files`, `topic`, `sql`, `merge`
            {sql: a, files: b} | cannot be used together with `files`
            {sql: a, sql: b} | `sql` is given twice
            {sql: } | `sql` needs a value
            {sql: a, settle: 1s} | is for raw tables
            {sql: a, keep: 1d} | needs `time`
            {sql: a, priority: 0} | must be a positive number
            {sql: a, time: t, partition: 0s} | longer than 0s
            {sql: a, time: t, rollup: {after: 1d, to: 1m}} | at least one partition
            {sql: a, time: t, reads: {a: {before: -2h, after: 1h}}} | ends before it starts
            {sql: a, refresh: lazy} | eager, safe or a duration
            {merge: [a, A]} | names a table twice
            {merge: []} | must not be empty
            {files: ../a, columns: {a: text}} | stay inside it
            {files: a} | needs `columns`
            {files: a, columns: {a: decimal(40,2)}} | 1 to 38 digits
            {files: a, columns: {a: {type: date, format: yyyy-MM}}} | strptime pattern
            {files: a, columns: {a: text}, format: lines} | needs `pattern`
            {files: a, columns: {a: text}, timezone: Europe/Pariss} | Did you mean 'Europe/Paris'?
            files: *.csv | needs single quotes
            {sql: !!java.net.URL [a]} | tables/t.yaml:1:
            {sql: [[[[[[[[[[[[[[a]]]]]]]]]]]]]]} | Nesting Depth exceeded
            &a {sql: a, checks: *a} | must be a map
            """)
    void reportsCauseOfInvalidDefinition(String text, String cause) {
        assertThat(parseProblems(text)).anyMatch(problem -> problem.contains(cause));
    }

    @Test
    void rejectsDefinitionAboveSizeLimit() {
        assertThat(parseProblems("sql: " + "x".repeat(DefinitionFile.MAX_LENGTH)))
                .containsExactly("tables/t.yaml:1: A definition may have at most 256 KiB.");
    }

    @Test
    void readsDirectoryAndReportsUnreadableFiles(@TempDir Path directory) throws IOException {
        for (String name : List.of("Good.yml", "twin.yaml", "twin.json", ".hidden.yaml", "notes.md")) {
            Files.writeString(directory.resolve(name), "sql: FROM a");
        }
        Files.write(directory.resolve("binary.yaml"), new byte[] {(byte) 0xff});

        DefinitionDirectory read = DefinitionDirectory.read(directory);

        assertThat(read.files()).containsExactly(new DefinitionFile("good", "tables/Good.yml", "sql: FROM a"));
        assertThat(read.problems()).extracting(DefinitionProblem::table).containsExactly("binary", "twin");
    }
}
