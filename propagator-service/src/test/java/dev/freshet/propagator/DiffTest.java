package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.bus.message.Job;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.verify.TableDiff;
import dev.freshet.propagator.verify.TableVerifier;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DiffTest extends PropagatorFixture {
    private static final String HOURLY = "SELECT date_trunc('hour', t) AS t, k, sum(v) AS v FROM polls GROUP BY ALL";

    @BeforeEach
    void loadTwoDays() {
        defineDerived("hourly", HOURLY);
        defineDerived("daily", "SELECT date_trunc('day', t) AS t, sum(v) AS v FROM hourly GROUP BY ALL");
        load(
                "VALUES (TIMESTAMP '2025-01-01 10:00', 'a', 5, 0), ('2025-01-01 10:30', 'a', 7, 0), ('2025-01-01 10:30', 'b', 1, 0)");
        load("VALUES (TIMESTAMP '2025-01-02 10:00', 'a', 2, 0), ('2025-01-02 10:30', 'a', 3, 0)");
        runJobs(Job.Kind.UPDATE);
    }

    @Test
    void comparesTheEditedTableAndItsDependentsWithoutStoring() {
        long catalogVersion = warehouse.getCatalogLog().fetchLatest().getVersion();
        Directory before = getDirectory("hourly");

        Map<String, TableDiff> diffs =
                diff("hourly", "time: t\nsql: " + HOURLY.replace("sum(v)", "count(*) AS n, max(v)"), TimeRanges.ALL);

        assertThat(countRows(diffs)).isEqualTo("hourly +2 -2, daily +2 -2");
        assertThat(diffs.get("hourly").addedColumns()).containsExactly("n");
        assertThat(diffs.get("daily").examples())
                .extracting(row -> row.change() + row.row().replaceAll(".*\"v\"", ""))
                .containsExactly("removed:13}", "added:8}", "removed:5}", "added:3}");
        assertThat(warehouse.getCatalogLog().fetchLatest().getVersion()).isEqualTo(catalogVersion);
        assertThat(getDirectory("hourly").version()).isEqualTo(before.version());
    }

    @Test
    void readsOnlyTheObjectsOfTheRange() {
        TimeRanges secondDay = TimeRanges.from(Instant.parse("2025-01-02T00:00:00Z"));
        getDirectory("polls").published().objects().getAll().stream()
                .filter(object -> !secondDay.overlaps(object.range()))
                .forEach(object -> store.delete(object.key()));

        assertThat(countRows(diff("hourly", "time: t\nsql: " + HOURLY.replace("sum(", "max("), secondDay)))
                .isEqualTo("hourly +1 -1, daily +1 -1");
    }

    @Test
    void countsANewTableAndSkipsAnEditedRawTable() {
        assertThat(countRows(diff("keys", "SELECT DISTINCT k FROM hourly", TimeRanges.ALL)))
                .isEqualTo("keys +2 -0");
        assertThat(diff("polls", POLLS + ", where: v > 1}", TimeRanges.ALL))
                .hasSize(3)
                .allSatisfy((name, diff) -> assertThat(diff.addedRows()).isEmpty());
        assertThatThrownBy(() -> diff("hourly", "SELECT nothing FROM polls", TimeRanges.ALL))
                .hasMessageContaining("tables/hourly.sql:1");
    }

    private Map<String, TableDiff> diff(String name, String text, TimeRanges ranges) {
        return new TableVerifier(warehouse, engine, reader, Duration.ofMinutes(1))
                .diff(List.of(DefinitionFile.of(name, text)), ranges);
    }

    private static String countRows(Map<String, TableDiff> diffs) {
        return Sql.join(
                diffs.entrySet(),
                diff -> diff.getKey() + " +" + diff.getValue().addedRows().orElseThrow() + " -"
                        + diff.getValue().removedRows().orElseThrow());
    }
}
