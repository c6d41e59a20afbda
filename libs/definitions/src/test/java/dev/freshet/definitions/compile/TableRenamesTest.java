package dev.freshet.definitions.compile;

import static dev.freshet.definitions.TestCatalogs.DAILY;
import static dev.freshet.definitions.TestCatalogs.HOURLY;
import static dev.freshet.definitions.TestCatalogs.apply;
import static dev.freshet.definitions.TestCatalogs.compile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.definitions.TestCatalogs;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import org.junit.jupiter.api.Test;

class TableRenamesTest {
    private static final Catalog LEVELS = TestCatalogs.createThreeLevels();
    private static final String RENAMED_HOURLY = HOURLY + "renamed_from: Hourly";
    private static final String EDITED_DAILY = DAILY.replace("FROM hourly", "FROM by_hour");

    @Test
    void keepsIdAndRevision() {
        Catalog next = apply(LEVELS, "by_day", DAILY + "renamed_from: daily");
        assertThat(next.getTables()).extracting(Table::name).containsExactly("polls", "hourly", "by_day");
        assertThat(next.getTable("by_day"))
                .extracting(Table::id, Table::revision, Table::schema)
                .containsExactly(
                        LEVELS.getTable("daily").id(),
                        1L,
                        LEVELS.getTable("daily").schema());
    }

    @Test
    void appliesRenameTogetherWithEditOfDependent() {
        Catalog next = apply(LEVELS, "by_hour", RENAMED_HOURLY, "daily", EDITED_DAILY);
        assertThat(next.getTables())
                .extracting(Table::id)
                .isEqualTo(LEVELS.getTables().stream().map(Table::id).toList());
    }

    @Test
    void rejectsRenameWhileDependentReadsOldName() {
        CompilationResult compiled = compile(LEVELS, "by_hour", RENAMED_HOURLY);
        assertThat(TestCatalogs.formatProblems(compiled))
                .singleElement()
                .asString()
                .contains("by_hour.yaml", "would break the table 'daily'");
        assertThat(compiled.tables()).isEqualTo(LEVELS.getTables());
    }

    @Test
    void rejectsRenameWhileCheckReferencesOldName() {
        Catalog checked = apply(
                LEVELS, "copy", "{sql: FROM hourly, checks: {known: {references: {columns: octets, table: daily}}}}");
        CompilationResult compiled = compile(checked, "by_day", DAILY + "renamed_from: daily");
        assertThat(TestCatalogs.formatProblems(compiled))
                .singleElement()
                .asString()
                .contains("would break the table 'copy'");
        assertThat(compiled.tables()).isEqualTo(checked.getTables());
    }

    @Test
    void keepsOldTableIfRenamedDefinitionIsInvalid() {
        CompilationResult compiled =
                compile(LEVELS, "by_hour", RENAMED_HOURLY.replace("router", "ruter"), "daily", EDITED_DAILY);
        assertThat(compiled.problems()).hasSize(2);
        assertThat(compiled.tables()).isEqualTo(LEVELS.getTables());
    }

    @Test
    void rejectsAmbiguousRenames() {
        String renamed = DAILY + "renamed_from: daily";
        assertThat(TestCatalogs.formatProblems(compile(LEVELS, "by_day", renamed, "daily", DAILY)))
                .singleElement()
                .asString()
                .contains("by_day.yaml:4", "still defined");
        assertThat(TestCatalogs.formatProblems(compile(LEVELS, "a", renamed, "b", renamed)))
                .singleElement()
                .asString()
                .contains("also renamed to 'a'");
        assertThat(TestCatalogs.formatProblems(compile(apply(LEVELS, "by_day", DAILY), "by_day", renamed)))
                .singleElement()
                .asString()
                .contains("exists already");
        assertThat(TestCatalogs.formatProblems(compile(LEVELS, "daily", renamed)))
                .singleElement()
                .asString()
                .contains("must differ");
    }

    @Test
    void ignoresAppliedRenameAfterOldNameIsReused() {
        String renamed = DAILY + "renamed_from: daily\n";
        Catalog reused = apply(apply(LEVELS, "by_day", renamed), "daily", DAILY);
        Catalog next = apply(reused, "by_day", renamed + "priority: 2");
        assertThat(next.getTable("daily")).isEqualTo(reused.getTable("daily"));
        assertThat(next.getTable("by_day").id())
                .isEqualTo(LEVELS.getTable("daily").id());
    }
}
