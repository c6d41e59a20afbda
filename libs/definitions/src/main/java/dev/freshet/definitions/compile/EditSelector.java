package dev.freshet.definitions.compile;

import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.error.FreshetException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Selects the edits that can be applied together. It compiles the catalog with all edits, rejects those that fail or
 * break another table, and repeats until none is rejected. If no edit remains, the result is the previous catalog.
 */
final class EditSelector {
    private final Catalog previous;
    private final DefinitionAnalyzer analyzer;
    private final ChangeValidator changeValidator;
    private final Consumer<Definition> environmentValidator;
    private final TableRenames renames;
    private final Map<String, DraftDefinition> edits = new TreeMap<>();
    private final Set<String> rejectedNames = new HashSet<>();
    private final List<DefinitionProblem> problems = new ArrayList<>();

    private final Set<String> removedTables;
    private final BiConsumer<String, List<DefinitionProblem>> onRejected;

    /**
     * Creates a selector for one set of edits.
     *
     * @param removedTables the tables that views replace
     * @param invalidNames the definitions that the caller has rejected
     * @param onRejected is called before an edit is rejected, and may throw to end the selection
     */
    EditSelector(
            Catalog previous,
            DefinitionAnalyzer analyzer,
            ChangeValidator changeValidator,
            Consumer<Definition> environmentValidator,
            Set<String> removedTables,
            Set<String> invalidNames,
            BiConsumer<String, List<DefinitionProblem>> onRejected) {
        this.removedTables = removedTables;
        this.onRejected = onRejected;
        this.rejectedNames.addAll(invalidNames);
        this.previous = previous;
        this.environmentValidator = environmentValidator;
        this.analyzer = analyzer;
        this.changeValidator = changeValidator;
        this.renames = new TableRenames(previous);
    }

    /**
     * The result has the previous catalog's library.
     *
     * @param impliedEdits definitions whose text is unchanged, and whose views or macros have changed
     * @param implicitRenames maps new names to old names, for renames that no {@code renamed_from} declares
     */
    CompilationResult selectEdits(
            Collection<DefinitionFile> files, List<DefinitionFile> impliedEdits, Map<String, String> implicitRenames) {
        impliedEdits.forEach(file -> edits.put(file.table(), analyzer.getDraft(file)));
        Set<String> fileTableNames = files.stream().map(DefinitionFile::table).collect(Collectors.toSet());
        for (DefinitionFile file : CatalogCompiler.findEditedFiles(previous, files)) {
            try {
                DraftDefinition draft = analyzer.getDraft(file);
                validateKeyLog(draft);
                Optional<String> oldName =
                        Optional.ofNullable(implicitRenames.get(file.table())).or(draft.parsed()::renamedFrom);
                addEdit(draft, oldName, fileTableNames);
                draft.findLogFile()
                        .ifPresent(log -> addEdit(
                                analyzer.getDraft(log),
                                oldName.map(name -> name + KeyLog.TABLE_SUFFIX),
                                fileTableNames));
            } catch (InvalidDefinitionException exception) {
                rejectEdit(file.table(), exception.getProblems());
            }
        }
        List.copyOf(edits.values()).forEach(this::validateEnvironment);
        List<Table> tables;
        int editCount;
        do {
            editCount = edits.size();
            tables = edits.isEmpty() && removedTables.isEmpty() ? previous.getTables() : buildTables();
        } while (edits.size() < editCount);
        if (tables.size()
                < previous.getTables().size()
                        - removedTables.size()
                        + edits.keySet().stream().filter(this::isNew).count()) {
            throw new IllegalStateException(
                    "A table is missing from the compiled catalog, but no edit was rejected for it: " + problems);
        }
        problems.sort(Comparator.comparing(DefinitionProblem::file).thenComparing(DefinitionProblem::line));
        return new CompilationResult(tables, previous.getLibrary(), List.copyOf(problems));
    }

    /** The tables with the current edits. The list is incomplete if an edit is rejected during the call. */
    private List<Table> buildTables() {
        Map<String, List<String>> reads = new HashMap<>();
        previous.getTables().forEach(table -> reads.put(table.name(), getSourceNames(table)));
        renames.getOldNames().forEach(reads::remove);
        removedTables.forEach(reads::remove);
        edits.forEach((name, draft) -> reads.put(name, draft.getSourceNames()));
        TopologicalOrder order = TopologicalOrder.of(reads);
        rejectCycle(order.cycle());

        Map<String, Table> compiledTables = new LinkedHashMap<>();
        Set<String> definedNames = new HashSet<>(reads.keySet());
        for (String name : order.names()) {
            if (isNew(name) && !edits.containsKey(name)) {
                // A rename that was rejected earlier in this iteration, because a table still reads the old name.
                continue;
            }
            List<String> sources = reads.getOrDefault(name, List.of()).stream()
                    .filter(source -> !source.equals(name))
                    .toList();
            // A source that failed in this iteration reverts, and its dependents are compiled in the next iteration.
            if (sources.stream()
                    .allMatch(source -> compiledTables.containsKey(source) || !definedNames.contains(source))) {
                try {
                    compiledTables.put(name, compileTable(name, sources, compiledTables, definedNames));
                } catch (InvalidDefinitionException exception) {
                    rejectResponsibleEdits(name, sources, compiledTables, exception);
                    if (isNew(name)) {
                        definedNames.remove(name);
                    }
                }
            }
        }
        if (compiledTables.size() == reads.size()) {
            compiledTables.values().forEach(table -> validateChecks(table, compiledTables));
        }
        return List.copyOf(compiledTables.values());
    }

    private Table compileTable(
            String name, List<String> sources, Map<String, Table> compiledTables, Set<String> definedNames) {
        Optional<Table> before = renames.findPredecessor(name);
        if (!edits.containsKey(name)
                && sources.stream().noneMatch(source -> hasChangedSchemaOrId(source, compiledTables))) {
            return before.orElseThrow();
        }
        DraftDefinition draft = getDraft(name);
        requireSources(draft, definedNames);
        Function<String, Table> tables = source -> Objects.requireNonNull(compiledTables.get(source));
        DefinitionAnalyzer.TableAnalysis analysis = analyzer.analyze(
                draft, sources.stream().collect(Collectors.toMap(source -> source, tables.andThen(Table::schema))));
        Table after = TableEvolution.evolveTable(previous, before, draft, analysis, tables);
        Optional<String> reason = before.flatMap(table -> changeValidator.findViolation(table, after, tables));
        if (reason.isPresent()) {
            throw new InvalidDefinitionException(draft.parsed().createProblem(draft.getOriginKey(), reason.get()));
        }
        return after;
    }

    private void requireSources(DraftDefinition draft, Set<String> definedNames) {
        ProblemCollector collector = new ProblemCollector(draft.parsed());
        for (String source : draft.getSourceNames()) {
            if (!definedNames.contains(source) && rejectedNames.contains(source)) {
                collector.add(
                        draft.getOriginKey(),
                        "It reads '" + source + "', whose definition is invalid; correct that first.");
            }
        }
        collector.throwIfAny();
        draft.query()
                .ifPresent(query -> collector.analyzeOrThrow(draft.getOriginKey(), query.getSql(), () -> {
                    query.requireTables(definedNames);
                    return query;
                }));
    }

    private void validateChecks(Table table, Map<String, Table> compiledTables) {
        List<String> involvedNames = Stream.concat(
                        Stream.of(table.name()), table.definition().getReferencedTables().stream())
                .toList();
        if (!table.definition().checks().isEmpty()
                && (edits.containsKey(table.name())
                        || involvedNames.stream().anyMatch(name -> hasChangedSchemaOrId(name, compiledTables)))) {
            try {
                analyzer.validateChecks(getDraft(table.name()), compiledTables);
            } catch (InvalidDefinitionException exception) {
                rejectResponsibleEdits(table.name(), involvedNames, compiledTables, exception);
            }
        }
    }

    /** If the table was not edited, rejects the edits that changed its sources instead. */
    private void rejectResponsibleEdits(
            String name, List<String> causes, Map<String, Table> compiledTables, InvalidDefinitionException exception) {
        if (edits.containsKey(name)) {
            rejectEdit(name, exception.getProblems());
            return;
        }
        String message = "This change would break the table '" + name + "': "
                + exception.getProblems().get(0).message();
        Deque<String> candidates = new ArrayDeque<>(causes);
        Set<String> visited = new HashSet<>();
        while (!candidates.isEmpty()) {
            String candidate = candidates.remove();
            if (visited.add(candidate) && hasChangedSchemaOrId(candidate, compiledTables)) {
                DraftDefinition edit = edits.get(renames.findNewName(candidate).orElse(candidate));
                if (edit != null) {
                    rejectEdit(edit.getName(), List.of(edit.parsed().createProblem(edit.getOriginKey(), message)));
                } else if (isUnedited(candidate, compiledTables)) {
                    candidates.addAll(getSourceNames(previous.getTable(candidate)));
                }
            }
        }
    }

    private void rejectCycle(List<String> cycle) {
        for (int i = 0; i < cycle.size(); i++) {
            DraftDefinition edit = edits.get(cycle.get(i));
            if (edit != null) {
                List<String> rotated = new ArrayList<>(cycle);
                Collections.rotate(rotated, -i);
                String message = "This is a cycle: " + String.join(" -> ", rotated) + " -> " + edit.getName() + ".";
                rejectEdit(edit.getName(), List.of(edit.parsed().createProblem(edit.getOriginKey(), message)));
            }
        }
    }

    /** A table with a {@code primary_key} and its log share one file, and are rejected together. */
    private void rejectEdit(String name, List<DefinitionProblem> reasons) {
        String ownerName = edits.containsKey(name) ? KeyLog.getOwnerName(name) : name;
        onRejected.accept(
                ownerName,
                reasons.stream()
                        .map(reason -> new DefinitionProblem(ownerName, reason.file(), reason.line(), reason.message()))
                        .toList());
        for (String rejectedName : List.of(ownerName, ownerName + KeyLog.TABLE_SUFFIX)) {
            edits.remove(rejectedName);
            renames.remove(rejectedName);
            rejectedNames.add(rejectedName);
        }
        reasons.forEach(reason ->
                problems.add(new DefinitionProblem(ownerName, reason.file(), reason.line(), reason.message())));
    }

    private void addEdit(DraftDefinition draft, Optional<String> oldName, Set<String> fileTableNames) {
        oldName.ifPresent(name -> renames.add(draft, name, fileTableNames, table -> getDraft(table.name())));
        edits.put(draft.getName(), draft);
    }

    private void validateKeyLog(DraftDefinition draft) {
        if (KeyLog.isLogName(draft.getName())) {
            throw new InvalidDefinitionException(draft.parsed()
                    .file()
                    .createProblem(
                            1,
                            "Names that end in " + KeyLog.TABLE_SUFFIX
                                    + " are reserved for the logs of tables with a `primary_key`."));
        }
        boolean hadLog = Stream.concat(Stream.of(draft.getName()), draft.parsed().renamedFrom().stream())
                .flatMap(name -> previous.findTable(name).stream())
                .anyMatch(table -> previous.findKeyLog(table).isPresent());
        if (hadLog && draft.findLogFile().isEmpty()) {
            throw new InvalidDefinitionException(draft.parsed()
                    .createProblem(
                            draft.getOriginKey(),
                            "The `primary_key` of '" + draft.getName() + "' cannot be removed. Drop the table first."));
        }
    }

    private boolean isNew(String name) {
        return renames.findPredecessor(name).isEmpty();
    }

    private DraftDefinition getDraft(String name) {
        DraftDefinition edit = edits.get(name);
        return edit != null
                ? edit
                : analyzer.getDraft(
                        DefinitionFile.of(name, previous.getTable(name).yaml()));
    }

    /** Whether the table's schema or id differs from that in the previous catalog. */
    private boolean hasChangedSchemaOrId(String name, Map<String, Table> compiledTables) {
        Table after = compiledTables.get(name);
        return after == null
                || previous.findTable(name)
                        .filter(before -> before.id().equals(after.id())
                                && before.schema().equals(after.schema()))
                        .isEmpty();
    }

    /**
     * Whether the table was compiled from its previous definition, and not from an edit that has since been rejected.
     */
    private boolean isUnedited(String name, Map<String, Table> compiledTables) {
        return previous.findTable(name)
                .map(Table::yaml)
                .equals(Optional.ofNullable(compiledTables.get(name)).map(Table::yaml));
    }

    private static List<String> getSourceNames(Table table) {
        return table.sources().stream().map(TableSource::name).toList();
    }

    private void validateEnvironment(DraftDefinition draft) {
        try {
            environmentValidator.accept(draft.getDefinition());
        } catch (FreshetException e) {
            rejectEdit(
                    draft.getName(),
                    List.of(draft.parsed().createProblem(draft.getOriginKey(), String.valueOf(e.getMessage()))));
        }
    }
}
