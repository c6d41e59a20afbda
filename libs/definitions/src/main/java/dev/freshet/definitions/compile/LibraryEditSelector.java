package dev.freshet.definitions.compile;

import dev.freshet.analyzer.library.LibraryExpander;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.ViewDefinition;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.schema.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Selects the edits of views and macros that can be applied together with the edits of tables. Each attempt builds the library,
 * compiles the tables against it with an {@link EditSelector}, and analyses the views against those tables. A table whose
 * expansion changes counts as edited. An attempt that rejects an edit is repeated without it, so the result always satisfies
 * this invariant: every table's stored SQL is the expansion of its definition under the stored library.
 */
final class LibraryEditSelector {
    /** Ends an attempt after at least one edit was rejected. */
    private static final class RetryException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        RetryException() {
            super(null, null, false, false);
        }
    }

    private final Catalog previous;
    private final SqlSession session;
    private final SqlValidator baseValidator;
    private final ChangeValidator changeValidator;
    private final Consumer<Definition> environmentValidator;
    private final Map<String, DefinitionFile> files = new TreeMap<>();
    private final Map<String, DefinitionFile> edits = new TreeMap<>();
    private final Set<String> libraryFileNames = new HashSet<>();
    private final Set<String> removals;
    private final Map<String, String> previousTexts;
    private final Set<String> rejectedNames = new HashSet<>();
    private final List<DefinitionProblem> problems = new ArrayList<>();

    /** The library of the current attempt, and the names whose entries differ from the previous library's. */
    private SqlLibrary library = SqlLibrary.EMPTY;

    private Set<String> changedNames = Set.of();

    /** {@code removals} names views and files of macros. */
    LibraryEditSelector(
            Catalog previous,
            SqlSession session,
            SqlValidator validator,
            ChangeValidator changeValidator,
            Consumer<Definition> environmentValidator,
            Collection<DefinitionFile> files,
            Set<String> removals) {
        this.previous = previous;
        this.session = session;
        this.baseValidator = validator;
        this.changeValidator = changeValidator;
        this.environmentValidator = environmentValidator;
        this.removals = new TreeSet<>(removals);
        this.previousTexts = previous.getLibrary().listTexts();
        files.forEach(file -> this.files.put(file.table(), file));
        for (DefinitionFile file : CatalogCompiler.findEditedFiles(previous, files)) {
            edits.put(file.table(), file);
            if (LibraryCompiler.isLibraryFile(file)) {
                libraryFileNames.add(file.table());
            }
        }
    }

    CompilationResult selectEdits(Map<String, String> renames) {
        while (true) {
            int rejectedCount = rejectedNames.size();
            try {
                return attempt(renames);
            } catch (RetryException e) {
                if (rejectedNames.size() == rejectedCount) {
                    throw new IllegalStateException(
                            "The definitions are invalid, but no edit was rejected: " + problems, e);
                }
            }
        }
    }

    private CompilationResult attempt(Map<String, String> renames) {
        List<DefinitionFile> libraryEdits = edits.values().stream()
                .filter(file -> libraryFileNames.contains(file.table()))
                .toList();
        changedNames = Stream.concat(
                        removals.stream(),
                        edits.keySet().stream()
                                .filter(name -> libraryFileNames.contains(name) || previousTexts.containsKey(name)))
                .collect(Collectors.toSet());
        List<DefinitionProblem> found = new ArrayList<>();
        library = LibraryCompiler.addFiles(previous.getLibrary().without(changedNames), libraryEdits, found::add);
        Set<String> replacedTables = libraryEdits.stream()
                .map(DefinitionFile::table)
                .filter(name -> previous.findTable(name).isPresent())
                .collect(Collectors.toSet());
        replacedTables.forEach(name -> findReplacementViolation(previous.getTable(name))
                .ifPresent(message -> found.add(getFile(name).createProblem(1, message))));
        retryIfAny(found);

        SqlValidator validator = baseValidator.withLibrary(library);
        List<String> affectedNames = library.listTexts().entrySet().stream()
                .filter(entry -> changedNames.contains(entry.getKey())
                        || !findChangedDependencies(entry.getValue()).isEmpty())
                .map(Map.Entry::getKey)
                .toList();
        retryIfAny(validateLibrary(validator, affectedNames));

        DefinitionAnalyzer analyzer = new DefinitionAnalyzer(session, validator);
        List<DefinitionFile> tableFiles = files.values().stream()
                .filter(file -> !rejectedNames.contains(file.table()) && !libraryFileNames.contains(file.table()))
                .toList();
        CompilationResult tables = new EditSelector(
                        previous,
                        analyzer,
                        changeValidator,
                        environmentValidator,
                        replacedTables,
                        rejectedNames,
                        this::onTableRejected)
                .selectEdits(tableFiles, findImpliedEdits(analyzer), renames);
        SqlLibrary analyzed = analyzeViews(validator, Set.copyOf(affectedNames), tables.tables());
        return new CompilationResult(
                tables.tables(),
                analyzed,
                Stream.concat(problems.stream(), tables.problems().stream())
                        .distinct()
                        .sorted(Comparator.comparing(DefinitionProblem::file).thenComparing(DefinitionProblem::line))
                        .toList());
    }

    private Optional<String> findReplacementViolation(Table table) {
        if (library.macroFiles().containsKey(table.name())) {
            return Optional.of("A table is named '" + table.name() + "'. Give this file of macros another name.");
        }
        if (table.isKeyLog() || previous.findKeyLog(table).isPresent()) {
            return Optional.of("A table with a `primary_key` cannot become a view. Drop it first.");
        }
        return previous.getTables().stream()
                .filter(other -> !edits.containsKey(other.name())
                        && other.definition().getReferencedTables().contains(table.name()))
                .findFirst()
                .map(other -> "A check of '" + other.name() + "' references '" + table.name()
                        + "', and a check cannot reference a view.")
                .or(() -> changeValidator.findDropViolation(table));
    }

    private List<DefinitionProblem> validateLibrary(SqlValidator validator, List<String> names) {
        Set<String> tableNames = Stream.concat(previous.getTables().stream().map(Table::name), edits.keySet().stream())
                .collect(Collectors.toSet());
        List<DefinitionProblem> found = new ArrayList<>();
        names.stream()
                .filter(library.macroFiles()::containsKey)
                .forEach(name -> found.addAll(LibraryCompiler.validateMacros(validator, getFile(name), tableNames)));
        // A view that uses an invalid macro would repeat its problem.
        for (String name : found.isEmpty() ? names : List.<String>of()) {
            try {
                Optional.ofNullable(library.views().get(name))
                        .ifPresent(view -> LibraryCompiler.validateView(validator, getFile(name), view));
            } catch (InvalidDefinitionException e) {
                found.addAll(e.getProblems());
            }
        }
        return found;
    }

    /** The definitions that were not edited, and whose SQL or checks expand differently under the new library. */
    private List<DefinitionFile> findImpliedEdits(DefinitionAnalyzer analyzer) {
        List<DefinitionFile> implied = new ArrayList<>();
        for (Table table : previous.getTables()) {
            if (edits.containsKey(KeyLog.getOwnerName(table.name()))
                    || findChangedDependencies(table.yaml()).isEmpty()) {
                continue;
            }
            try {
                DraftDefinition draft = analyzer.getDraft(getFile(table.name()));
                if (draft.getDefinition().equals(table.definition())
                        && draft.query().map(ValidatedQuery::getSql).equals(table.sql())) {
                    continue;
                }
            } catch (InvalidDefinitionException e) {
                retryIfAny(e.getProblems());
            }
            implied.add(getFile(table.name()));
        }
        return implied;
    }

    /** A table cannot revert to a definition whose expansion has changed, and a view cannot be replaced by a rejected table. */
    private void onTableRejected(String name, List<DefinitionProblem> reasons) {
        if (changedNames.contains(name)
                || previous.findTable(name)
                        .filter(table -> !findChangedDependencies(table.yaml()).isEmpty())
                        .isPresent()) {
            retryIfAny(reasons);
        }
    }

    private SqlLibrary analyzeViews(SqlValidator validator, Set<String> affectedNames, List<Table> tables) {
        Map<String, Schema> schemas = tables.stream().collect(Collectors.toMap(Table::name, Table::schema));
        Predicate<String> hasChangedSchema =
                name -> !previous.findTable(name).map(Table::schema).equals(Optional.ofNullable(schemas.get(name)));
        Map<String, ViewDefinition> views = new HashMap<>(library.views());
        List<DefinitionProblem> found = new ArrayList<>();
        for (ViewDefinition view : library.views().values()) {
            try {
                if (affectedNames.contains(view.name())
                        || view.tables().stream().anyMatch(hasChangedSchema)) {
                    views.put(
                            view.name(),
                            LibraryCompiler.analyzeView(session, validator, getFile(view.name()), view, schemas));
                }
            } catch (InvalidDefinitionException e) {
                if (!affectedNames.contains(view.name())) {
                    rejectCauses(
                            findEditedUpstream(view.tables(), hasChangedSchema, tables),
                            e.getProblems().get(0));
                    throw new RetryException();
                }
                found.addAll(e.getProblems());
            }
        }
        retryIfAny(found);
        return new SqlLibrary(views, library.macros(), library.macroFiles());
    }

    /** The edits that changed the schemas of {@code names}, directly, by a rename, or through their sources. */
    private Set<String> findEditedUpstream(List<String> names, Predicate<String> hasChangedSchema, List<Table> tables) {
        Set<String> causes = new TreeSet<>();
        Set<String> visited = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(names);
        while (!pending.isEmpty()) {
            String name = pending.remove();
            if (visited.add(name) && hasChangedSchema.test(name)) {
                Table before = previous.getTable(name);
                String currentName = KeyLog.getOwnerName(tables.stream()
                        .filter(table -> table.id().equals(before.id()))
                        .map(Table::name)
                        .findFirst()
                        .orElse(name));
                if (edits.containsKey(currentName)) {
                    causes.add(currentName);
                } else {
                    causes.addAll(findChangedDependencies(before.yaml()));
                    before.sources().forEach(source -> pending.add(source.name()));
                }
            }
        }
        return causes;
    }

    /** Rejects the edit that each problem is in. For a problem in a file that was not edited, rejects the edits that it depends on. */
    private void retryIfAny(List<DefinitionProblem> found) {
        List<DefinitionProblem> inEdits = found.stream()
                .filter(problem -> edits.containsKey(problem.table()))
                .toList();
        if (!inEdits.isEmpty()) {
            inEdits.forEach(this::reject);
        } else if (!found.isEmpty()) {
            rejectCauses(findChangedDependencies(getFile(found.get(0).table()).text()), found.get(0));
        } else {
            return;
        }
        throw new RetryException();
    }

    private void rejectCauses(Set<String> causes, DefinitionProblem effect) {
        String kind = library.views().containsKey(effect.table())
                ? "view"
                : library.macroFiles().containsKey(effect.table()) ? "macros of" : "table";
        for (String cause : causes) {
            String change = removals.contains(cause) ? "Removing '" + cause + "'" : "This change";
            reject(getFile(cause)
                    .createProblem(
                            1, change + " would break the " + kind + " '" + effect.table() + "': " + effect.message()));
        }
    }

    private void reject(DefinitionProblem problem) {
        edits.remove(problem.table());
        removals.remove(problem.table());
        rejectedNames.add(problem.table());
        problems.add(problem);
    }

    /** The changed views and files of macros that {@code text} may use, in the previous library or in the new one. */
    private Set<String> findChangedDependencies(String text) {
        return changedNames.isEmpty()
                ? Set.of()
                : Stream.of(previous.getLibrary(), library)
                        .flatMap(each -> LibraryExpander.findPossibleDependencies(text, each).stream())
                        .filter(changedNames::contains)
                        .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The edited file of this name, or else the one that is in the previous catalog. */
    private DefinitionFile getFile(String name) {
        DefinitionFile edit = edits.get(name);
        return edit != null
                ? edit
                : DefinitionFile.of(name, previous.findDefinitionText(name).orElseThrow());
    }
}
