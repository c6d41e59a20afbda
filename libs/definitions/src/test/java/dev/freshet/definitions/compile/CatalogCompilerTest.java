package dev.freshet.definitions.compile;

import static dev.freshet.definitions.TestCatalogs.DAILY;
import static dev.freshet.definitions.TestCatalogs.HOURLY;
import static dev.freshet.definitions.TestCatalogs.POLLS;
import static dev.freshet.definitions.TestCatalogs.apply;
import static dev.freshet.definitions.TestCatalogs.compile;
import static dev.freshet.definitions.TestCatalogs.formatProblems;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.definitions.TestCatalogs;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.schema.Column;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogCompilerTest {
    private static final Catalog LEVELS = TestCatalogs.createThreeLevels();
    private static final String BALANCE = """
            sql: |
              SELECT d.day, d.octets::DECIMAL(10,2) + coalesce(p.total, 0) AS total
              FROM daily d LEFT JOIN balance p ON p.day = d.day - INTERVAL 1 DAY
            time: day
            partition: 1d
            """;

    @Test
    void sortsTopologicallyAndInfersColumns() {
        assertThat(LEVELS.getTables()).extracting(Table::name).containsExactly("polls", "hourly", "daily");
        assertThat(LEVELS.getTable("polls").schema().getColumnNames())
                .containsExactly("polled", "router", "octets", "site");
        assertThat(LEVELS.getTable("daily").schema().columns())
                .containsExactly(new Column(1, "day", "TIMESTAMP"), new Column(2, "octets", "HUGEINT"));
    }

    @Test
    void reusesUneditedTableInstances() {
        Catalog next =
                apply(LEVELS, "polls", POLLS, "hourly", HOURLY.replace("FROM polls", "FROM polls WHERE octets > 0"));

        assertThat(next.getTable("polls")).isSameAs(LEVELS.getTable("polls"));
        assertThat(next.getTable("daily")).isSameAs(LEVELS.getTable("daily"));
        assertThat(next.getTable("hourly").revision()).isEqualTo(2);
        assertThat(next.getTable("hourly").id())
                .isEqualTo(LEVELS.getTable("hourly").id());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            polls  | priority: 3                              | 1
            polls  | keep: 2d                                 | 1
            polls  | settle: 5s                               | 1
            polls  | lateness: 1h                             | 1
            polls  | index: router                            | 1
            polls  | checks: {sane: {assert: octets > 0}}     | 1
            polls  | where: octets > 0                        | 2
            polls  | timezone: Asia/Tokyo                     | 2
            polls  | csv: {nulls: NA}                         | 2
            hourly | refresh: safe                            | 1
            hourly | description: By hour                     | 1
            hourly | partition: 1d                            | 2
            hourly | reads: {polls: {before: 2h, after: 2h}}  | 2
            """)
    void raisesTheRevisionOnlyWhenTheRowsShouldChange(String table, String line, long revision) {
        Catalog next = apply(LEVELS, table, LEVELS.getTable(table).yaml() + line);

        assertThat(next.getTable(table).revision()).isEqualTo(revision);
    }

    @Test
    void ignoresLayoutCommentsAndKeywordCaseInSql() {
        Catalog next = apply(LEVELS, "hourly", HOURLY.replace("FROM polls", "from /* all */  polls"));

        assertThat(next.getTable("hourly").revision()).isEqualTo(1);
    }

    @Test
    void propagatesNewColumnThroughStarWithNewFieldId() {
        Catalog starred = apply(LEVELS, "copy", "sql: FROM polls");
        Catalog next = apply(starred, "polls", POLLS.replace("{site}", "{area}"));

        assertThat(next.getTable("copy").schema().findColumn("area")).contains(new Column(5, "area", "VARCHAR"));
        assertThat(next.getTable("copy").revision()).isEqualTo(3);
        assertThat(next.getTable("hourly").revision()).isEqualTo(1);
    }

    @Test
    void assignsNewIdWhenRawTimeColumnChanges() {
        Catalog next = apply(LEVELS, "polls", POLLS.replace("time: polled", ""));

        assertThat(next.getTable("polls").id())
                .isNotEqualTo(LEVELS.getTable("polls").id());
        assertThat(next.getTable("hourly").revision()).isEqualTo(2);
    }

    @Test
    void appliesValidTablesDespiteInvalidOne() {
        CompilationResult compiled = compile(
                Catalog.EMPTY, "polls", POLLS, "hourly", HOURLY.replace("sum(octets)", "sum(octts)"), "daily", DAILY);

        assertThat(compiled.tables()).extracting(Table::name).containsExactly("polls");
        assertThat(formatProblems(compiled))
                .satisfiesExactly(
                        daily -> assertThat(daily).startsWith("tables/daily.yaml:1: It reads 'hourly', whose"),
                        hourly -> assertThat(hourly)
                                .startsWith("tables/hourly.yaml:3: ")
                                .contains("octts"));
    }

    @Test
    void rejectsEditThatBreaksTransitiveDependent() {
        Catalog chain = apply(LEVELS, "copy", "sql: FROM polls", "sites", "sql: SELECT site FROM copy");

        CompilationResult compiled = compile(chain, "polls", POLLS.replace("{site}", "*"), "other", "sql: FROM daily");

        assertThat(formatProblems(compiled))
                .singleElement()
                .asString()
                .startsWith("tables/polls.yaml:1: This change would break the table 'sites'");
        assertThat(compiled.tables())
                .containsAll(chain.getTables())
                .hasSize(chain.getTables().size() + 1);
    }

    @Test
    void appliesColumnRenameWithDependentEdit() {
        Catalog next = apply(
                LEVELS,
                "polls",
                POLLS.replace("octets", "bytes"),
                "hourly",
                HOURLY.replace("sum(octets)", "sum(bytes)"));

        assertThat(next.getTables()).extracting(Table::revision).containsExactly(2L, 2L, 1L);
    }

    @Test
    void reportsCycleAndKeepsPreviousTables() {
        CompilationResult compiled = compile(LEVELS, "hourly", "sql: FROM daily");

        assertThat(formatProblems(compiled))
                .containsExactly("tables/hourly.yaml:1: This is a cycle: hourly -> daily -> hourly.");
        assertThat(compiled.tables()).isEqualTo(LEVELS.getTables());
    }

    @Test
    void reportsLineOfUnknownTableInSqlBlock() {
        assertThat(formatProblems(compile(LEVELS, "hourly", HOURLY.replace("polls", "pols"))))
                .containsExactly("tables/hourly.yaml:4: There is no table 'pols'. Did you mean 'polls'?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            sql: SELECT now() AS t | now() is not allowed
            sql: SELEC 1 | does not parse
            sql: SELECT NULL AS a | has no type
            sql: FROM t | cycle: t -> t
            {sql: FROM polls, time: poled} | Did you mean 'polled'?
            {sql: FROM polls, time: router} | timestamp or date
            {sql: FROM polls, grants: {noc: "ruter = 'a'"}} | In `grants.noc`
            {sql: FROM polls, grants: {noc: router}} | must be true or a condition
            {sql: FROM polls, grants: {noc: router IN (FROM daily)}} | cannot read a table
            {sql: FROM polls, index: ruter} | Did you mean 'router'?
            {sql: FROM polls, time: polled, correlate: {octets: {before: 0s, after: 1s}}} | timestamp or date
            {sql: FROM polls, time: polled, reads: {pols: {before: 0s}}} | does not read
            {merge: [polls, daily], time: polled} | 'daily' has no column 'polled'
            {merge: [polls, nowhere]} | no table 'nowhere'
            {files: "{a}.csv", columns: {A: text}} | two columns named 'a'
            {files: a, columns: {_freshet_file: text}} | reserved
            {files: a, columns: {a: text}, time: file_time} | does not have
            {files: a, columns: {a: text}, where: upper(a)} | must be a condition
            {files: a, columns: {a: text, b: {type: int, expr: len(c)}}} | In `columns.b.expr`
            {files: a, columns: {a: {type: double, expr: random()}}} | random() is not allowed
            """)
    void reportsCauseOfInvalidDefinition(String text, String cause) {
        assertThat(formatProblems(compile(LEVELS, "t", text)))
                .singleElement()
                .asString()
                .contains(cause);
    }

    @Test
    void mergesMembersByColumnName() {
        Table merged = apply(
                        LEVELS,
                        "more",
                        POLLS.replace("router", "switch"),
                        "both",
                        "{merge: [polls, more], time: polled}")
                .getTable("both");

        assertThat(merged.getKind()).isEqualTo("merge");
        assertThat(merged.schema().getColumnNames()).containsExactly("polled", "router", "octets", "site", "switch");
        assertThat(merged.sources()).extracting(TableSource::name).containsExactlyInAnyOrder("polls", "more");
    }

    @Test
    void infersColumnsOfSelfReferencingTable() {
        Table balance = apply(LEVELS, "balance", BALANCE + "reads: {balance: {before: 1d, after: -1d}}")
                .getTable("balance");

        assertThat(balance.readsItself()).isTrue();
        assertThat(balance.schema().columns())
                .containsExactly(new Column(1, "day", "TIMESTAMP"), new Column(2, "total", "DECIMAL(38,2)"));
    }

    @Test
    void rejectsTableThatReadsItsOwnPartition() {
        assertThat(formatProblems(compile(LEVELS, "balance", BALANCE.replace("partition: 1d", "partition: 2d"))))
                .singleElement()
                .asString()
                .contains("cycle: balance -> balance", "one partition (2d) back");
    }
}
