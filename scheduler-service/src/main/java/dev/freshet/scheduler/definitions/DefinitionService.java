package dev.freshet.scheduler.definitions;

import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.plan.ChangePlan;
import dev.freshet.definitions.plan.ChangePlanner;
import dev.freshet.definitions.plan.DataLossValidator;
import dev.freshet.definitions.plan.DefinitionHistory;
import dev.freshet.definitions.yaml.DefinitionDirectory;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.StoredDefinitionProblems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The only writer of the catalog's definitions, whether they come from the {@code tables/} directory or over HTTP. */
public final class DefinitionService {
    private static final System.Logger LOG = System.getLogger(DefinitionService.class.getName());

    /** The outcome of applying a set of definitions atomically. */
    sealed interface ApplyOutcome {
        record Planned(ChangePlan plan) implements ApplyOutcome {}

        record Invalid(List<DefinitionProblem> problems) implements ApplyOutcome {}
    }

    enum ApplyMode {
        DRY_RUN,
        APPLY,
        /** Also applies changes that lose rows. */
        FORCE
    }

    /** The inputs of the last directory scan. Equal inputs have the same outcome. */
    private record ScanInputs(DefinitionDirectory directory, long catalogVersion) {}

    private final Warehouse warehouse;
    private final Optional<Path> directory;
    private final Supplier<SqlEngine> engines;
    private final Predicate<String> isLanded;
    private final Consumer<Definition> environmentValidator;
    private final AppliedFileStore applied;
    private final StoredDefinitionProblems stored;
    private @Nullable ScanInputs lastScan;
    private volatile List<DefinitionProblem> problems = List.of();

    /**
     * Creates the service.
     *
     * @param engines opens an engine, which is kept only while edits are compiled
     * @param isLanded tests whether a path is still in the landing area
     */
    public DefinitionService(
            Warehouse warehouse,
            Optional<Path> directory,
            Supplier<SqlEngine> engines,
            Predicate<String> isLanded,
            Consumer<Definition> environmentValidator) {
        this.environmentValidator = environmentValidator;
        this.warehouse = warehouse;
        this.directory = directory;
        this.engines = engines;
        this.isLanded = isLanded;
        this.applied = new AppliedFileStore(warehouse.getStore());
        this.stored = new StoredDefinitionProblems(warehouse.getStore());
    }

    /**
     * Applies the valid files that changed since they were last applied, and returns the problems of the others. An
     * unchanged file does not undo a drop or a definition that was applied over HTTP.
     */
    public synchronized List<DefinitionProblem> applyDirectory() {
        DefinitionDirectory found = readDirectory();
        if (new ScanInputs(found, warehouse.getCatalogLog().getCached().getVersion()).equals(lastScan)) {
            return problems;
        }
        List<DefinitionFile> changed = applied.findChangedFiles(found.files());
        List<DefinitionProblem> rejected = new ArrayList<>();
        Catalog catalog = warehouse.getCatalogLog().commitCatalog(previous -> {
            CompilationResult compiled = compile(
                    previous,
                    changed,
                    Map.of(),
                    directory.isPresent() ? applied.findDeletedLibraryFiles(found, previous) : Set.of(),
                    createDataLossValidator(previous).toChangeValidator());
            rejected.clear();
            rejected.addAll(compiled.problems());
            return compiled.toCatalog(previous);
        });
        if (directory.isPresent()) {
            applied.recordAppliedFiles(found, catalog);
        }
        storeProblems(
                Stream.concat(found.problems().stream(), rejected.stream()).toList());
        lastScan = new ScanInputs(found, catalog.getVersion());
        return problems;
    }

    /** The problems found when the directory was last applied. */
    public List<DefinitionProblem> getProblems() {
        return problems;
    }

    /** Adds or changes the given tables, and leaves the others as they are. */
    ApplyOutcome applyDefinitions(List<DefinitionFile> files, ApplyMode mode) {
        return applyDefinitions(files, Map.of(), mode);
    }

    /** Applies the definitions of catalog {@code version}, or without it those before the last change. */
    synchronized ApplyOutcome rollBack(Optional<Long> version, ApplyMode mode) {
        applyDirectory();
        DefinitionHistory.Rollback rollback = getHistory().buildRollback(version);
        return applyDefinitions(rollback.files(), rollback.renames(), mode);
    }

    /** Removes a view or a file of macros. Throws {@code has_dependents} if a definition uses it. */
    synchronized Catalog removeFromLibrary(String name) {
        return warehouse.getCatalogLog().commitCatalog(previous -> {
            CompilationResult compiled = compile(
                    previous,
                    List.of(),
                    Map.of(),
                    previous.getLibrary().hasDefinition(name) ? Set.of(name) : Set.of(),
                    ChangeValidator.NONE);
            if (!compiled.problems().isEmpty()) {
                throw new FreshetException(
                        ErrorCode.HAS_DEPENDENTS, compiled.problems().get(0).message());
            }
            return compiled.toCatalog(previous);
        });
    }

    DefinitionHistory getHistory() {
        return new DefinitionHistory(warehouse.getCatalogLog().fetchLatest(), warehouse.getCatalogLog()::getVersion);
    }

    private synchronized ApplyOutcome applyDefinitions(
            List<DefinitionFile> files, Map<String, String> renames, ApplyMode mode) {
        Set<String> mentioned = files.stream().map(DefinitionFile::table).collect(Collectors.toSet());
        AtomicReference<ApplyOutcome> outcome = new AtomicReference<>();
        warehouse.getCatalogLog().commitCatalog(previous -> {
            CompilationResult compiled = compile(previous, files, renames, Set.of(), ChangeValidator.NONE);
            if (!compiled.problems().isEmpty()) {
                outcome.set(new ApplyOutcome.Invalid(compiled.problems()));
                return previous;
            }
            ChangePlan plan;
            try (SqlEngine engine = engines.get()) {
                plan = new ChangePlanner(createDataLossValidator(previous), compiled.toCatalog(previous), engine)
                        .plan(mentioned);
            }
            if (plan.tables().isEmpty() && isServedDirectory(files)) {
                plan = plan.withNote(
                        "The server watches these files, and applied each edit when it was saved. To preview an edit, make it in a copy of the directory.");
            }
            if (mode == ApplyMode.APPLY) {
                rejectDataLoss(plan);
            }
            outcome.set(new ApplyOutcome.Planned(mode == ApplyMode.DRY_RUN ? plan : plan.asApplied()));
            return mode == ApplyMode.DRY_RUN ? previous : compiled.toCatalog(previous);
        });
        if (mode != ApplyMode.DRY_RUN) {
            applyDirectory();
        }
        return Objects.requireNonNull(outcome.get());
    }

    /** The files that differ from the catalog and are not applied again until they change. */
    synchronized List<DefinitionFile> findIgnoredFiles() {
        List<DefinitionFile> differing = CatalogCompiler.findEditedFiles(
                warehouse.getCatalogLog().fetchLatest(), readDirectory().files());
        List<DefinitionFile> changed = applied.findChangedFiles(differing);
        return differing.stream().filter(file -> !changed.contains(file)).toList();
    }

    private DefinitionDirectory readDirectory() {
        return directory.map(DefinitionDirectory::read).orElse(DefinitionDirectory.EMPTY);
    }

    private boolean isServedDirectory(List<DefinitionFile> files) {
        return directory.isPresent()
                && readDirectory().files().stream()
                        .map(file -> DefinitionFile.of(file.table(), file.text()))
                        .toList()
                        .equals(files);
    }

    private CompilationResult compile(
            Catalog previous,
            List<DefinitionFile> files,
            Map<String, String> renames,
            Set<String> removals,
            ChangeValidator validator) {
        if (CatalogCompiler.findEditedFiles(previous, files).isEmpty() && removals.isEmpty()) {
            return new CompilationResult(previous.getTables(), previous.getLibrary(), List.of());
        }
        try (SqlEngine engine = engines.get()) {
            return new CatalogCompiler(engine, environmentValidator)
                    .compile(previous, files, renames, removals, validator);
        }
    }

    DataLossValidator createDataLossValidator(Catalog previous) {
        Map<String, Directory> pinned = new HashMap<>();
        return new DataLossValidator(
                previous,
                table -> pinned.computeIfAbsent(
                        table.id(),
                        id -> previous.findTableById(id).isPresent()
                                ? warehouse.getLog(id).fetchLatest()
                                : Directory.empty(id)),
                warehouse::openFileRecords,
                isLanded);
    }

    private static void rejectDataLoss(ChangePlan plan) {
        List<String> losses =
                plan.tables().stream().flatMap(step -> step.loss().stream()).toList();
        if (!losses.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.WOULD_LOSE_DATA,
                    String.join(" ", losses)
                            + " Nothing was applied. To accept that, use --force, or force=true over HTTP.");
        }
    }

    private void storeProblems(List<DefinitionProblem> found) {
        found.stream()
                .filter(problem -> !problems.contains(problem))
                .forEach(problem -> LOG.log(System.Logger.Level.WARNING, "Not applied: " + problem));
        if (!found.equals(lastScan == null ? stored.read() : problems)) {
            stored.write(found);
        }
        problems = found;
    }
}
