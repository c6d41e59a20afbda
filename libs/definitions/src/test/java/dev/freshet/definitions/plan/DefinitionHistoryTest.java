package dev.freshet.definitions.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.definitions.TestCatalogs;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.catalog.Catalog;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DefinitionHistoryTest {
    private static final Catalog CREATED = TestCatalogs.createThreeLevels();
    private static final Catalog RENAMED =
            TestCatalogs.apply(CREATED, "by_day", TestCatalogs.DAILY + "renamed_from: daily");
    private static final Catalog PAUSED = new Catalog(
            3,
            Instant.EPOCH,
            RENAMED.getTables().stream().map(table -> table.withPaused(true)).toList());
    private static final Catalog DROPPED =
            new Catalog(4, Instant.EPOCH, PAUSED.getTables().subList(0, 2));

    private static DefinitionHistory createHistory(Catalog current) {
        return new DefinitionHistory(
                current,
                version -> List.of(Catalog.EMPTY, CREATED, RENAMED, PAUSED, DROPPED)
                        .get((int) version));
    }

    @Test
    void listsOnlyVersionsThatChangeDefinitions() {
        assertThat(createHistory(DROPPED).listVersions(10))
                .extracting(
                        DefinitionHistory.DefinitionVersion::version,
                        DefinitionHistory.DefinitionVersion::changedTables,
                        DefinitionHistory.DefinitionVersion::droppedTables)
                .containsExactly(
                        tuple(4L, List.of(), List.of("by_day")),
                        tuple(2L, List.of("by_day"), List.of()),
                        tuple(1L, List.of("polls", "hourly", "daily"), List.of()));
    }

    @Test
    void restoresDefinitionsAndNamesBeforeLastChange() {
        DefinitionHistory.Rollback rollback = createHistory(PAUSED).buildRollback(Optional.empty());
        assertThat(rollback.files())
                .extracting(DefinitionFile::text)
                .containsExactly(TestCatalogs.POLLS, TestCatalogs.HOURLY, TestCatalogs.DAILY);
        assertThat(rollback.renames()).isEqualTo(Map.of("daily", "by_day"));
    }

    @Test
    void rejectsVersionThatDoesNotExist() {
        assertThatThrownBy(() -> createHistory(RENAMED).buildRollback(Optional.of(3L)))
                .hasMessage("version must be from 1 to 2, not 3.");
        assertThatThrownBy(() -> createHistory(CREATED).buildRollback(Optional.empty()))
                .hasMessageContaining("no earlier version");
    }
}
