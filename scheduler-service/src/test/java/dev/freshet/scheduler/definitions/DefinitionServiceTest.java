package dev.freshet.scheduler.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.Table;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.StoredDefinitionProblems;
import dev.freshet.store.object.FileSystemStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionServiceTest {
    private static final String POLLS = "{files: polls/*.csv, columns: {octets: bigint}}";

    @TempDir
    Path rootDirectory;

    private Warehouse warehouse;
    private int enginesOpened;

    /** Simulates a process start. */
    private DefinitionService startService() {
        warehouse = new Warehouse(
                new FileSystemStore(rootDirectory.resolve("store")), InstantSource.system(), Runnable::run);
        return new DefinitionService(
                warehouse,
                Optional.of(rootDirectory.resolve("tables")),
                () -> {
                    enginesOpened++;
                    return new SqlEngine(
                            new SqlEngine.ResourceLimits(List.of(), rootDirectory.resolve("spill"), 256L << 20, 1));
                },
                path -> true,
                definition -> {});
    }

    private void writeDefinition(String table, String yaml) throws IOException {
        Files.writeString(
                Files.createDirectories(rootDirectory.resolve("tables")).resolve(table + ".yaml"), yaml);
    }

    private Catalog fetchCatalog() {
        return warehouse.getCatalogLog().fetchLatest();
    }

    @Test
    void skipsAnalysisOnRestartWithoutEdits() throws IOException {
        writeDefinition("polls", POLLS);
        startService().applyDirectory();

        assertThat(startService().applyDirectory()).isEmpty();

        assertThat(enginesOpened).isEqualTo(1);
        assertThat(fetchCatalog().getVersion()).isEqualTo(1);
    }

    @Test
    void appliesValidFilesAndStoresProblemsUntilFixed() throws IOException {
        writeDefinition("polls", POLLS);
        writeDefinition("broken", "sql: FROM nowhere");

        List<DefinitionProblem> problems = startService().applyDirectory();

        assertThat(fetchCatalog().getTables()).extracting(Table::name).containsExactly("polls");
        assertThat(new StoredDefinitionProblems(warehouse.getStore()).read())
                .hasSize(1)
                .isEqualTo(problems);

        Files.delete(rootDirectory.resolve("tables/broken.yaml"));
        startService().applyDirectory();
        assertThat(new StoredDefinitionProblems(warehouse.getStore()).read()).isEmpty();
    }

    @Test
    void overridesHttpDefinitionOnlyAfterFileEdit() throws IOException {
        writeDefinition("polls", POLLS);
        DefinitionService definitions = startService();
        definitions.applyDirectory();
        definitions.applyDefinitions(
                List.of(DefinitionFile.of("polls", POLLS.replace("bigint", "double"))),
                DefinitionService.ApplyMode.APPLY);

        DefinitionService restarted = startService();
        restarted.applyDirectory();
        assertThat(fetchCatalog().getTable("polls").yaml()).contains("double");
        assertThat(restarted.findIgnoredFiles())
                .extracting(DefinitionFile::path)
                .containsExactly("tables/polls.yaml");

        writeDefinition("polls", POLLS + " # mine");
        restarted.applyDirectory();
        assertThat(fetchCatalog().getTable("polls").yaml()).contains("bigint");
        assertThat(restarted.findIgnoredFiles()).isEmpty();
    }

    @Test
    void rejectsWholeSetWithInvalidDefinition() {
        DefinitionService.ApplyOutcome outcome = startService()
                .applyDefinitions(
                        List.of(DefinitionFile.of("polls", POLLS), DefinitionFile.of("bad", "sql: ")),
                        DefinitionService.ApplyMode.FORCE);

        assertThat(outcome).isInstanceOf(DefinitionService.ApplyOutcome.Invalid.class);
        assertThat(fetchCatalog().getTables()).isEmpty();
    }
}
