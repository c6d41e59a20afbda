package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.hash.Hashing;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.bus.message.Job;
import dev.freshet.definitions.plan.DataLossValidator;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.directory.DataObject;
import dev.freshet.propagator.erase.ErasureReport;
import dev.freshet.propagator.erase.ErasureService;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.store.Warehouse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ErasureTest extends PropagatorFixture {
    private static final String WHERE = "k = 'private-name'";
    private static final String DAILY = "SELECT t::DATE AS t, k AS person, max(v) AS v FROM polls GROUP BY ALL";

    /** Six days of two keys, of which the first three days have expired from {@code polls}. */
    @BeforeEach
    void loadFrozenHistory() {
        define("polls", POLLS + ", keep: 2d}");
        defineDerived("daily", DAILY, "partition: 1d");
        defineDerived(
                "totals",
                "SELECT t::DATE AS t, 'private-name' AS k, count(*) AS n FROM polls GROUP BY ALL",
                "partition: 1d");
        load(
                "SELECT TIMESTAMP '2024-12-31' + to_days(range), unnest(['private-name', 'other']), range, 0.5 FROM range(1, 7)");
        runJobs(Job.Kind.UPDATE);
        runJobs(Job.Kind.TIDY);
        assertThat(queryRows("SELECT count(*) AS n FROM polls")).containsExactly("{'n': 6}");
    }

    private ErasureReport erase(String table, String where, boolean isDryRun) {
        GarbageCollector collector =
                new GarbageCollector(warehouse, InstantSource.system(), Duration.ofDays(1), Duration.ZERO);
        return new ErasureService(
                        warehouse,
                        engine,
                        new SqlValidator(engine),
                        reader,
                        writer,
                        (job, jobSession) -> runJob(job),
                        collector)
                .erase(table, where, isDryRun);
    }

    @Test
    void dryRunCountsRowsAndCommitsNothing() {
        long version = getDirectory("polls").version();
        assertThat(erase("polls", WHERE, true).tables())
                .extracting(ErasureReport.ErasedTable::table, ErasureReport.ErasedTable::rowCount)
                .containsExactly(
                        tuple("polls", Optional.of(3L)),
                        tuple("daily", Optional.of(6L)),
                        tuple("totals", Optional.empty()));
        assertThat(getDirectory("polls").version()).isEqualTo(version);
    }

    @Test
    void erasesFrozenRowsOnlyThroughCopiedColumns() {
        ErasureReport report = erase("polls", WHERE, false);
        assertThat(report.pending()).isEmpty();
        assertThat(queryRows("SELECT person, count(*) AS n FROM daily GROUP BY 1"))
                .containsExactly("{'person': other, 'n': 6}");
        assertThat(queryRows("SELECT n, count(*) AS days FROM totals GROUP BY 1"))
                .containsExactly("{'n': 1, 'days': 3}", "{'n': 2, 'days': 3}");
        assertThat(report.unreached())
                .anyMatch(message -> message.contains("frozen rows of 'totals'"))
                .noneMatch(message -> message.contains("'daily'"));
        assertThat(verify("daily").ok()).isTrue();
    }

    @Test
    void doesNotApplyConditionToAggregateOfSameName() {
        erase("polls", "v = 1", false);
        assertThat(queryRows("FROM daily WHERE v = 1")).hasSize(2);
    }

    @Test
    void removesValueFromStoreByReportedTime() {
        long version = getDirectory("daily").version();
        String hashed = "sha256(k) = '" + Hashing.sha256().hashString("private-name", StandardCharsets.UTF_8) + "'";
        Instant deletedBy = erase("polls", hashed, false).deletedBy().orElseThrow();
        assertThatThrownBy(() -> warehouse.getLog(getTable("daily")).getVersion(version))
                .hasMessageContaining("time-travel window");

        InstantSource later = InstantSource.fixed(deletedBy);
        Warehouse laterWarehouse = new Warehouse(store, later, Runnable::run);
        for (String name : List.of("polls", "daily")) {
            new GarbageCollector(laterWarehouse, later, Duration.ofDays(1), Duration.ZERO)
                    .collectGarbage(getTable(name));
            assertThat(store.list(DataObject.getKeyPrefix(getTable(name).id())))
                    .containsExactlyInAnyOrderElementsOf(getDirectory(name).getReferencedKeys());
            assertThat(store.list("tables/" + getTable(name).id() + "/"))
                    .noneMatch(key -> new String(store.read(key).orElseThrow(), StandardCharsets.ISO_8859_1)
                            .contains("private-name"));
        }
    }

    @Test
    void doesNotRestoreErasedRowsWhenKeepIsRemoved() {
        erase("polls", WHERE, false);
        define("polls", POLLS + "}");
        runJobs(Job.Kind.TIDY);
        assertThat(queryRows("FROM polls WHERE " + WHERE)).isEmpty();
    }

    @Test
    void reportsPausedDependentAsPendingAndCompletesWhenRepeated() {
        setPaused("daily", true);
        ErasureReport report = erase("polls", WHERE, false);
        assertThat(report.pending()).singleElement().asString().contains("'daily'");
        assertThat(report.deletedBy()).isEmpty();

        setPaused("daily", false);
        assertThat(erase("polls", WHERE, false).pending()).isEmpty();
        assertThat(queryRows("FROM daily WHERE person = 'private-name'")).isEmpty();
    }

    @Test
    void erasesFromDerivedTableOnlyWhatIsFrozen() {
        assertThatThrownBy(() -> erase("daily", "person = 'private-name'", false))
                .hasMessageContaining("3 matching rows of 'daily' are still maintained from [polls]");
        erase("totals", "t < '2025-01-03'", false);
        assertThat(queryRows("FROM totals")).hasSize(4);
    }

    @Test
    void rejectsInvalidCondition() {
        Map.of(
                        "v + 1",
                        "must be a condition",
                        "true",
                        "must read a column",
                        "kk = 1",
                        "kk",
                        "k IN (FROM daily)",
                        "cannot read a table",
                        "random() < v",
                        "not allowed")
                .forEach((where, cause) ->
                        assertThatThrownBy(() -> erase("polls", where, false)).hasMessageContaining(cause));
    }

    @Test
    void reportsStateThatRetainsExpiredRowsAndKeepsItUsable() {
        define("counts", "sql: SELECT k, count(*) AS n FROM polls GROUP BY k");
        load(selectRow("2025-01-08", 1));
        runJobs(Job.Kind.UPDATE);
        runJobs(Job.Kind.TIDY);
        assertThat(verify("counts").error())
                .hasValueSatisfying(error -> assertThat(error).contains("expired"));
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        assertThat(new DataLossValidator(
                                catalog, table -> getDirectory(table.name()), warehouse::openFileRecords, path -> true)
                        .findRebuildLoss(getTable("counts")))
                .isPresent();

        assertThat(erase("polls", WHERE, false).unreached()).anyMatch(message -> message.contains("state of 'counts'"));
        load(selectRow("2025-01-08", 2));
        runJobs(Job.Kind.UPDATE);
        assertThat(queryRows("FROM counts"))
                .containsExactly("{'k': a, 'n': 2}", "{'k': other, 'n': 3}", "{'k': private-name, 'n': 2}");
    }

    private void setPaused(String name, boolean isPaused) {
        warehouse
                .getCatalogLog()
                .commit(catalog -> catalog.getTables().stream()
                        .map(table -> table.name().equals(name) ? table.withPaused(isPaused) : table)
                        .toList());
    }
}
