package dev.freshet.quality.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.checks.CheckOutcome;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.UnresolvedFailure;
import dev.freshet.checks.ViolationCount;
import dev.freshet.model.directory.Change;
import dev.freshet.quality.QualityTestBase;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckRunnerTest extends QualityTestBase {
    private static final String HOURLY =
            "{group: [router, \"date_trunc('hour', polled_at)\"], having: 'count(*) >= 2'}";

    @Test
    void evaluatesOnlyChangedAndCorrectedRanges() {
        defineCheck("{assert: cpu <= 100}");
        loadPolls("a.csv", "(0, 'r1', 5), (1, 'r2', 500), (130, 'r2', 5)");
        assertThat(run()).singleElement().satisfies(result -> {
            assertThat(result.violationCount()).isEqualTo(new ViolationCount(3, 1));
            assertThat(result.examples())
                    .containsExactly(Map.of("polled_at", "2025-01-06T00:01:00Z", "router", "r2", "cpu", 500));
            assertThat(result.message()).contains("1 of 3 rows", "router = r2");
        });
        assertThat(run()).isEmpty();

        fetched.clear();
        loadPolls("b.csv", "(300, 'r1', 5)");
        assertThat(run())
                .extracting(CheckResult::state, CheckResult::ranges)
                .containsExactly(tuple(CheckResult.State.PASSED, hours(5, 6)));
        assertThat(fetched).hasSize(1);
        assertThat(breaches()).extracting(UnresolvedFailure::ranges).containsExactly(hours(0, 1));

        loadPolls("a.csv", "(0, 'r1', 5), (1, 'r2', 50)");
        run();
        assertThat(breaches()).isEmpty();
    }

    @Test
    void publishesRepeatedViolationsOnce() {
        defineCheck("{assert: cpu <= 100}");
        loadPolls("a.csv", "(0, 'r1', 500)");
        List<CheckResult> first = run();
        loadPolls("b.csv", "(1, 'r1', 5)");
        assertThat(run()).extracting(CheckResult::state).containsExactly(CheckResult.State.FAILED);
        assertThat(openResultLog().fetchLatest().state().unpublishedFailures()).isEqualTo(first);

        checkRunner.markPublished(table("polls"), first);
        loadPolls("c.csv", "(2, 'r1', 501)");
        List<CheckResult> third = run();
        assertThat(openResultLog().fetchLatest().state().unpublishedFailures())
                .hasSize(1)
                .isEqualTo(third);
    }

    @Test
    void reevaluatesThresholdAfterPartialCorrection() {
        defineCheck("{assert: cpu <= 100, confidence: 0.75}");
        loadPolls("a.csv", "(0, 'r1', 500), (1, 'r1', 5)");
        loadPolls("b.csv", "(60, 'r1', 500), (61, 'r1', 5)");
        run();
        assertThat(breaches()).hasSize(1);
        loadPolls("b.csv", "(60, 'r1', 5), (61, 'r1', 5)");
        assertThat(run())
                .extracting(CheckResult::state, CheckResult::violationCount)
                .containsExactly(tuple(CheckResult.State.PASSED, new ViolationCount(4, 1)));
        assertThat(breaches()).isEmpty();
    }

    @Test
    void evaluatesGroupAcrossPartitions() {
        defineCheck("{key: [router, 'polled_at::DATE']}");
        loadPolls("a.csv", "(0, 'r1', 5)");
        loadPolls("b.csv", "(1440, 'r1', 5)");
        run();
        loadPolls("c.csv", "(600, 'r1', 5)");
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(2, 1));
    }

    @Test
    void readsHistoryOnlyWhenDependencyFails() {
        defineCheck("{fd: {from: [router], to: [cpu]}}");
        for (int hour = 0; hour < 6; hour++) {
            loadPolls(hour + ".csv", "(" + hour * 60 + ", 'r1', 5), (" + hour * 60 + ", 'r2', 6)");
            run();
        }
        loadPolls("new.csv", "(600, 'r1', 5)");
        fetched.clear();
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(7, 0));
        assertThat(Set.copyOf(fetched)).hasSize(1);
        loadPolls("odd.csv", "(700, 'r2', 7)");
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(7, 1));
    }

    @Test
    void defersOpenGroups() {
        defineCheck(HOURLY);
        loadPolls("a.csv", "(0, 'r1', 5), (30, 'r1', 5), (0, 'r2', 5), (30, 'r2', 5), (60, 'r1', 5)");
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(2, 0));

        commitChanges("polls", new Change.SetSafeEdge(Optional.of(START.plus(Duration.ofMinutes(70)))));
        loadPolls("b.csv", "(90, 'r1', 5), (125, 'r1', 5)");
        assertThat(run()).isEmpty();

        commitChanges("polls", new Change.SetSafeEdge(Optional.of(START.plus(Duration.ofHours(2)))));
        assertThat(run()).singleElement().satisfies(result -> {
            assertThat(result.violationCount()).isEqualTo(new ViolationCount(2, 1));
            assertThat(result.examples())
                    .singleElement()
                    .satisfies(group ->
                            assertThat(group).containsEntry("router", "r2").containsEntry("count(*)", 0));
        });
        loadPolls("late.csv", "(61, 'r2', 5), (62, 'r2', 5)");
        run();
        assertThat(breaches()).isEmpty();
    }

    @Test
    void defersGroupsDuringBacklog() {
        defineCheck(HOURLY);
        loadPolls("a.csv", "(0, 'r1', 5), (600, 'r1', 5)");
        commitChanges("polls", new Change.SetBacklog(true));
        assertThat(run()).isEmpty();
        commitChanges("polls", new Change.SetBacklog(false));
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(10, 10));
    }

    @Test
    void defersLastSlotOfSecondaryTimeColumn() {
        defineTable(
                "polls",
                "files: '*.csv'\ncolumns: {polled_at: timestamp, slot: timestamp}\ntime: polled_at\nchecks: {c: {group: [slot], having: 'count(*) >= 2'}}");
        loadFile(
                "polls",
                "a.csv",
                "SELECT t, date_trunc('hour', t) FROM (SELECT make_timestamp(unnest([0, 1, 60, 120]) * 60000000::BIGINT) AS t)");
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(2, 1));
    }

    @Test
    void reevaluatesInclusionWhenReferencedTableChanges() {
        defineTable("inventory", "files: inventory.csv\ncolumns: {router: text}");
        defineCheck("{references: {columns: [router], table: inventory, to: [router]}}");
        loadPolls("a.csv", "(0, 'r1', 5), (600, 'r2', 5)");
        assertThat(run()).as("before the inventory has loaded").isEmpty();
        loadFile("inventory", "inventory.csv", "SELECT 'r1'");
        assertThat(verdict()).isInstanceOf(CheckOutcome.Unchecked.class);
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(2, 1));
        loadFile("inventory", "inventory.csv", "VALUES ('r1'), ('r2')");
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(1, 0));
        loadFile("inventory", "inventory.csv", "SELECT 'r2'");
        assertThat(run()).extracting(CheckResult::violationCount).containsExactly(new ViolationCount(2, 1));
        assertThat(verdict()).isInstanceOf(CheckOutcome.Checked.class);
    }

    @Test
    void recordsErrorAndEvaluatesOtherChecks() {
        defineTable("polls", POLLS + "checks: {c: {assert: 'router::INT > 0'}, other: {key: [router]}}");
        loadPolls("a.csv", "(0, 'r1', 5)");
        assertThat(run())
                .extracting(CheckResult::state)
                .containsExactly(CheckResult.State.ERROR, CheckResult.State.PASSED);
        assertThat(breaches().get(0).result().message()).contains("could not be run", "'r1'");
        loadPolls("a.csv", "(0, '1', 5)");
        run();
        assertThat(breaches()).isEmpty();
    }

    @Test
    void reportsCorrelationViolations() {
        defineTable(
                "polls",
                "files: '*.csv'\ncolumns: {began: timestamp, ended: timestamp}\ntime: began\ncorrelate: {ended: {before: 0s, after: 30m}}");
        loadFile(
                "polls",
                "a.csv",
                "SELECT make_timestamp(0), make_timestamp(unnest([0, 30, 31, -1, NULL]) * 60000000::BIGINT)");
        assertThat(run())
                .extracting(CheckResult::check, CheckResult::kind, CheckResult::violationCount)
                .containsExactly(tuple("correlate:ended", "correlate", new ViolationCount(5, 2)));
    }

    @Test
    void skipsTableWithoutChecks() {
        defineTable("polls", POLLS);
        loadPolls("a.csv", "(0, 'r1', 5)");
        run();
        assertThat(fetched).isEmpty();
        assertThat(store.list(CheckResultLog.getKeyPrefix(table("polls")))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {assert: cpu < 9} | SELECT 1 FROM t WHERE c >= 9
            {key: [router, cpu]} | SELECT 1 FROM t GROUP BY r, c HAVING count(*) > 1
            {fd: {from: [router, "time_bucket(INTERVAL 3 HOUR, polled_at)"], to: [cpu % 2]}} | SELECT 1 FROM t GROUP BY r, m // 180 HAVING min(c % 2) < max(c % 2)
            {fd: {from: [cpu], to: [router]}} | SELECT 1 FROM t GROUP BY c HAVING min(r) < max(r)
            """)
    void matchesOracleUnderRandomCorrections(String check, String oracle) {
        defineCheck(check);
        SplittableRandom random = new SplittableRandom(7);
        Map<String, String> files = new TreeMap<>();
        Set<Boolean> outcomes = new HashSet<>();
        for (int step = 0; step < 14; step++) {
            String path = random.nextInt(3) + ".csv";
            files.put(
                    path,
                    Stream.generate(() -> "(%d, 'r%d', %d)"
                                    .formatted(random.nextInt(360), random.nextInt(2), random.nextInt(10)))
                            .limit(2)
                            .collect(Collectors.joining(", ")));
            loadPolls(path, files.get(path));
            run();
            boolean broken = !list(
                            "WITH t(m, r, c) AS (VALUES " + String.join(", ", files.values()) + ") " + oracle, row -> 1)
                    .isEmpty();
            assertThat(!breaches().isEmpty()).as("step %d of %s", step, files).isEqualTo(broken);
            outcomes.add(broken);
        }
        assertThat(outcomes).hasSize(2);
    }

    private CheckOutcome verdict() {
        return openResultLog()
                .fetchOutcome(
                        warehouse.getCatalogLog().fetchLatest(),
                        checked("polls").directory());
    }
}
