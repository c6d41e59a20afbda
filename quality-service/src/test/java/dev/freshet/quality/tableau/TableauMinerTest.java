package dev.freshet.quality.tableau;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.CheckFixture;
import dev.freshet.quality.check.ViolationSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TableauMinerTest {
    private static final String SALES = """
            SELECT name, type, country, unnest(prices) AS price, unnest(taxes) AS tax FROM (VALUES
              ('a', 'book', 'FR', [10, 10, 10], [0, 0, 5]), ('b', 'book', 'FR', [25, 25], [0, 0]),
              ('c', 'book', 'US', [30, 40], [4, 4]), ('d', 'clothing', 'UK', [500, 500], [5, 5]),
              ('e', 'clothing', 'UK', [250, 250], [0, 0]), ('f', 'clothing', 'FR', [200, 200, 500], [5, 5, 5]),
              ('g', 'dvd', 'UK', [19], [0]), ('h', 'dvd', 'UK', [29, 25], [0, 0]),
              ('i', 'dvd', 'FR', [25, 25, 20], [8, 0, 0])) AS rows(name, type, country, prices, taxes)""";
    private static final Check.FunctionalDependency PRICE_DEPENDENCY =
            CheckFixture.createDependency("name type country", "price tax");
    private static final Check.GroupCondition MIN_REPORT_COUNT =
            new Check.GroupCondition(List.of("router", "iface", "slot"), "count(*) >= 5");

    private final CheckFixture fixture = new CheckFixture();

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void minesHoldAndFailTableaux() {
        fixture.createTable("t", SALES);
        assertThat(fixture.countViolations(PRICE_DEPENDENCY)).isEqualTo(new ViolationCount(20, 6));
        Tableau hold = fixture.mineTableau(
                fixture.compileCheck(PRICE_DEPENDENCY),
                new TableauGoal(Tableau.Kind.HOLD, 0.8, TableauGoal.Measure.UNITS, 0.75, 100));
        assertThat(getPatternValues(hold))
                .containsExactly(
                        Map.of("country", "UK"), Map.of("type", "book", "country", "FR"), Map.of("type", "clothing"));
        assertThat(hold.support()).contains(15 / 20.0);
        assertThat(hold.confidence()).contains(12 / 15.0);
        Tableau fail = fixture.mineTableau(
                fixture.compileCheck(PRICE_DEPENDENCY),
                new TableauGoal(Tableau.Kind.FAIL, 0.5, TableauGoal.Measure.UNITS, 0.25, 100));
        assertThat(getPatternValues(fail)).containsExactly(Map.of("type", "dvd"));
    }

    @Test
    void reportsIncompleteCoverage() {
        fixture.createTable("t", SALES);
        Tableau hold = fixture.mineTableau(
                fixture.compileCheck(PRICE_DEPENDENCY),
                new TableauGoal(Tableau.Kind.HOLD, 1, TableauGoal.Measure.UNITS, 1, 100));
        assertThat(hold.complete()).isFalse();
        assertThat(hold.support()).contains(7 / 20.0);
    }

    @Test
    void reproducesTable1OfThePaper() {
        createPolls("if(router < 3 OR router = 8 OR hour = 10, 2, 6)");
        CompiledCheck compiled = fixture.compileCheck(MIN_REPORT_COUNT, "router", "iface", "kind", "slot");
        List<Map<String, Object>> table1 =
                List.of(Map.of("kind", "backbone"), Map.of("router", "r8"), Map.of("slot", "2009-01-05T10:00:00Z"));
        assertThat(getPatternValues(fixture.mineTableau(compiled, createFailGoal(0.05))))
                .isEqualTo(table1);
        assertThat(getPatternValues(TableauMiner.explainFailure(fixture.session, compiled, fixture.getInput())))
                .isEqualTo(table1);
    }

    @Test
    void describesOutageAsOneRangePattern() {
        createPolls("if(router = 8 AND hour BETWEEN 9 AND 13, 0, 6)");
        assertThat(getPatternValues(fixture.mineTableau(fixture.compileCheck(MIN_REPORT_COUNT), createFailGoal(0.3))))
                .containsExactly(Map.of(
                        "router", "r8", "slot", Map.of("from", "2009-01-05T09:00:00Z", "to", "2009-01-05T13:00:00Z")));
    }

    @Test
    void explainsRareAssertionFailuresByLabels() {
        createPolls("6");
        CompiledCheck compiled = fixture.compileCheck(new Check.Assertion("router <> 'r4' OR minute(polled_at) <> 10"));
        assertThat(getPatternValues(TableauMiner.explainFailure(fixture.session, compiled, fixture.getInput())))
                .containsExactly(Map.of("router", "r4"));
    }

    @Test
    void skipsSeparatingAndOversizedAttributes() {
        fixture.createTable(
                "t", "SELECT i // 2 * (i % 2 + 1) AS id, i AS poller, repeat('x', 600) AS note FROM range(4) AS n(i)");
        CompiledCheck compiled = fixture.compileCheck(new Check.UniqueKey(List.of("id", "note")), "poller");
        assertThat(getPatternValues(TableauMiner.explainFailure(fixture.session, compiled, fixture.getInput())))
                .containsExactly(Map.of("id", 0L));
    }

    @Test
    void returnsMinorityRowsAsExamples() {
        fixture.createTable("t", SALES + " WHERE name IN ('a', 'b')");
        assertThat(new ViolationSet(fixture.session, fixture.compileCheck(PRICE_DEPENDENCY), fixture.getInput())
                        .readExamples())
                .containsExactly(Map.of("name", "a", "type", "book", "country", "FR", "price", 10, "tax", 5));
    }

    @Test
    void returnsEmptyTableauForEmptyInput() {
        fixture.createTable("t", SALES + " WHERE false");
        assertThat(fixture.mineTableau(fixture.compileCheck(PRICE_DEPENDENCY), createFailGoal(0.5)))
                .isEqualTo(new Tableau(PRICE_DEPENDENCY.from(), List.of(), Optional.empty(), Optional.empty(), true));
    }

    /** Fifteen routers, three of them backbone, each with {@code reports} rows an hour on four interfaces. */
    private void createPolls(String reports) {
        fixture.createTable("t", """
                SELECT slot + to_minutes(10 * unnest(range(%s))) AS polled_at, slot, 'r' || router AS router,
                       'if' || iface AS iface, if(router < 3, 'backbone', 'edge') AS kind
                FROM (SELECT *, TIMESTAMP '2009-01-05' + to_hours(hour) AS slot
                      FROM range(15) AS a(router), range(4) AS b(iface), range(24) AS c(hour))""".formatted(reports));
    }

    private static TableauGoal createFailGoal(double confidence) {
        return new TableauGoal(Tableau.Kind.FAIL, confidence, TableauGoal.Measure.VIOLATIONS, 1, 100);
    }

    private static List<Map<String, Object>> getPatternValues(Tableau tableau) {
        return tableau.patterns().stream().map(Tableau.Pattern::values).toList();
    }
}
