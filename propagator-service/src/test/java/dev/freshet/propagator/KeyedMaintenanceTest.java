package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.UpdateMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cost, the choice of method, retention and failures of maintenance by key, under the default policy. */
class KeyedMaintenanceTest extends PropagatorFixture {
    private static final int HISTORY_ROW_COUNT = 12_000;
    private static final String LAG = "SELECT t, k, v - lag(v) OVER (PARTITION BY k ORDER BY t) AS step FROM polls";
    private static final String LATEST = "FROM polls QUALIFY row_number() OVER (PARTITION BY k ORDER BY t DESC) = 1";
    private static final String TOTALS =
            "SELECT k, sum(v) AS total, min(v) AS least, sum(x) AS weight FROM polls GROUP BY k";

    @Test
    void readsInProportionToTheChange() {
        define("sites", "{files: 'sites.csv', columns: {k: text, site: text}}");
        Map<String, String> timed = Map.of(
                "steps",
                LAG,
                "running",
                "SELECT t, k, sum(v) OVER (PARTITION BY k ORDER BY t) AS total FROM polls",
                "deduplicated",
                "FROM polls QUALIFY row_number() OVER (PARTITION BY v ORDER BY t) = 1",
                "monthly",
                "SELECT date_trunc('month', t) AS t, count(DISTINCT v) AS n FROM polls GROUP BY 1",
                "located",
                "SELECT t, v, site FROM polls LEFT JOIN sites USING (k)");
        timed.forEach(this::defineDerived);
        defineUntimed("latest", LATEST);
        defineUntimed("totals", TOTALS);
        replaceFile("polls", 0, selectPolls(0, HISTORY_ROW_COUNT));
        replaceFile("sites", 0, "SELECT 'k1', 'north'");
        runJobs(Job.Kind.UPDATE);

        // The first round builds the remaining state and indexes.
        for (int round = 0; round < 2; round++) {
            replaceFile("polls", 1, selectPolls(HISTORY_ROW_COUNT + round * 10, 10));
            replaceFile("sites", 0, "SELECT 'k" + (2 + round) + "', 'south'");
            runJobs(Job.Kind.UPDATE);
        }
        replaceFile("polls", 1, selectPolls(HISTORY_ROW_COUNT + 20, 10));
        replaceFile("sites", 0, "SELECT 'k7', 'west'");
        runJobs(Job.Kind.UPDATE);

        for (String name : List.of("steps", "running", "deduplicated", "monthly", "located", "latest", "totals")) {
            assertThat(getLastWork(name).method()).as(name).isEqualTo(UpdateMethod.DELTA);
            assertThat(getLastWork(name).rowsRead()).as(name).isLessThan(HISTORY_ROW_COUNT / 10);
            assertThat(verify(name).ok()).as(name).isTrue();
        }
    }

    @Test
    void recomputesSmallTablesAndLargeChanges() {
        defineDerived("steps", LAG);
        replaceFile("polls", 0, selectPolls(0, 100));
        runJobs(Job.Kind.UPDATE);
        assertThat(getLastWork("steps").method()).isEqualTo(UpdateMethod.RECOMPUTE);

        replaceFile("polls", 1, selectPolls(100, HISTORY_ROW_COUNT));
        runJobs(Job.Kind.UPDATE);
        assertThat(getLastWork("steps").method()).isEqualTo(UpdateMethod.BUILD);

        replaceFile("polls", 2, selectPolls(-5, 1));
        runJobs(Job.Kind.UPDATE);
        assertThat(getLastWork("steps").method()).isEqualTo(UpdateMethod.DELTA);

        replaceFile("polls", 1, selectPolls(2 * HISTORY_ROW_COUNT, HISTORY_ROW_COUNT));
        runJobs(Job.Kind.UPDATE);
        assertThat(getLastWork("steps").method()).isEqualTo(UpdateMethod.RECOMPUTE);
        assertThat(getDirectory("steps").published().state()).isEmpty();
        assertThat(verify("steps").ok()).isTrue();
    }

    @Test
    void recomputesWhenEveryKeyNeedsAllItsRows() {
        defineUntimed("medians", "SELECT k, median(v) AS middle FROM polls GROUP BY k");
        replaceFile("polls", 0, selectPolls(0, HISTORY_ROW_COUNT));
        runJobs(Job.Kind.UPDATE);
        replaceFile("polls", 1, selectPolls(HISTORY_ROW_COUNT, 2));
        runJobs(Job.Kind.UPDATE);
        assertThat(getLastWork("medians").method()).isEqualTo(UpdateMethod.DELTA);

        for (int file = 2; file < 4; file++) {
            replaceFile("polls", file, selectPolls(file * HISTORY_ROW_COUNT, 200));
            runJobs(Job.Kind.UPDATE);
            assertThat(getLastWork("medians").method()).isEqualTo(UpdateMethod.RECOMPUTE);
        }
        assertMatchesQuery("medians");
    }

    @Test
    void keepsContributionsOfExpiredRowsInStateThatStaysSmall() {
        define("polls", POLLS + ", keep: 1d}");
        defineDerived("steps", LAG);
        defineUntimed("latest", LATEST);
        defineUntimed("totals", TOTALS);
        String quiet = "SELECT TIMESTAMP '2025-01-01' AS t, 'quiet' AS k, 100 AS v, 0.5 AS x";
        replaceFile("polls", 100, quiet);
        int rowsPerDay = 24 * 60;
        for (int day = 0; day < 5; day++) {
            replaceFile("polls", day, selectPolls(day * rowsPerDay, rowsPerDay));
            runJobs(Job.Kind.UPDATE);
            runJobs(Job.Kind.TIDY);
        }
        // Retracting the least value makes the group recompute, partly from rows that have expired.
        replaceFile("polls", 101, "SELECT TIMESTAMP '2025-01-05 12:00:30', 'quiet', 7, 0.25");
        runJobs(Job.Kind.UPDATE);
        String returned = "SELECT TIMESTAMP '2025-01-05 13:00:30', 'quiet', 130, 0.25";
        replaceFile("polls", 101, returned);
        runJobs(Job.Kind.UPDATE);

        assertThat(getDirectory("polls").marks().floor()).isAfter(Instant.parse("2025-01-04T00:00:00Z"));
        Map<String, String> allRows =
                Map.of("polls", quiet + " UNION ALL " + returned + " UNION ALL " + selectPolls(0, 5 * rowsPerDay));
        for (String name : List.of("steps", "latest", "totals")) {
            assertThat(queryRows("FROM " + name))
                    .as(name)
                    .isEqualTo(queryRows(getTable(name).sql().orElseThrow(), allRows));
            assertThat(getState(name).countRows()).as(name).isLessThan(2L * rowsPerDay);
            assertThat(getLastWork(name).stateRows())
                    .as(name)
                    .contains(getState(name).countRows());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rebuildsDamagedOrMissingState(boolean isMissing) throws IOException {
        defineUntimed("totals", TOTALS);
        replaceFile("polls", 0, selectPolls(0, HISTORY_ROW_COUNT));
        runJobs(Job.Kind.UPDATE);
        damageState("totals", isMissing);

        replaceFile("polls", 1, selectPolls(HISTORY_ROW_COUNT, 10));
        runJobs(Job.Kind.UPDATE);
        assertMatchesQuery("totals");

        replaceFile("polls", 1, selectPolls(HISTORY_ROW_COUNT, 5));
        runJobs(Job.Kind.UPDATE);
        assertThat(getCommits("totals").stream()
                        .flatMap(commit -> commit.work().stream())
                        .filter(work -> work.method() == UpdateMethod.BUILD))
                .hasSize(2);
        assertMatchesQuery("totals");
    }

    @Test
    void reportsDamagedStateWhoseSourceHasExpired() throws IOException {
        define("polls", POLLS + ", keep: 1d}");
        defineUntimed("totals", TOTALS);
        replaceFile("polls", 0, selectHourlyRows(100));
        runJobs(Job.Kind.UPDATE);
        runJobs(Job.Kind.TIDY);
        List<String> before = queryRows("FROM totals");
        damageState("totals", true);

        replaceFile("polls", 1, selectRow("2025-01-05 05:00:00", 1));
        runJobs(Job.Kind.UPDATE);

        assertThat(getPropagation("totals").findError().orElseThrow())
                .contains("The state of 'totals' cannot be rebuilt");
        assertThat(queryRows("FROM totals")).isEqualTo(before);
    }

    @Test
    void resumesFromRetainedStateOnceAFailingRowIsCorrected() {
        define("polls", POLLS + ", keep: 1d}");
        defineUntimed("totals", "SELECT sum(v::TINYINT) AS total FROM polls");
        replaceFile("polls", 0, selectHourlyRows(100));
        runJobs(Job.Kind.UPDATE);
        runJobs(Job.Kind.TIDY);

        replaceFile("polls", 1, selectRow("2025-01-05 05:00:00", 999));
        runJobs(Job.Kind.UPDATE);
        assertThat(getPropagation("totals").findError().orElseThrow()).contains("999");

        replaceFile("polls", 1, selectRow("2025-01-05 05:00:00", 9));
        runJobs(Job.Kind.UPDATE);
        assertThat(getPropagation("totals").findError()).isEmpty();
        assertThat(queryRows("FROM totals")).containsExactly("{'total': 4959}");
    }

    private void defineUntimed(String name, String sql) {
        define(name, "sql: |\n" + sql.indent(2));
    }

    /** One row a minute from the start of 2025, over 200 keys. */
    private static String selectPolls(int first, int count) {
        return "SELECT TIMESTAMP '2025-01-01' + to_minutes(range), 'k' || abs(range % 200), range, range / 4 FROM range("
                + first + ", " + (first + count) + ")";
    }

    private Commit.WorkStatistics getLastWork(String name) {
        return getLastCommit(name).work().orElseThrow();
    }

    private OperatorState getState(String name) {
        return getDirectory(name).published().state().orElseThrow();
    }

    private void damageState(String name, boolean deletes) throws IOException {
        for (DataObject object : getState(name).streamObjects().toList()) {
            Path file = store.resolveKey(object.key());
            byte[] content = Files.readAllBytes(file);
            content[content.length / 4] ^= 1;
            Files.delete(file);
            if (!deletes) {
                Files.write(file, content);
            }
        }
    }
}
