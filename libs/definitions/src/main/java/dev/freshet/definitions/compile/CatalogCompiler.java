package dev.freshet.definitions.compile;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Compiles edited definitions into the next catalog. It analyses only the tables that were edited, or whose sources'
 * columns changed. Thread-safe.
 */
public final class CatalogCompiler {
    /** The maximum number of tables in a warehouse. */
    public static final int MAX_TABLE_COUNT = 10_000;

    private final SqlEngine engine;
    private final SqlValidator validator;
    private final Consumer<Definition> environmentValidator;

    public CatalogCompiler(SqlEngine engine) {
        this(engine, definition -> {});
    }

    /** {@code environmentValidator} throws a {@link FreshetException} for a definition that the server's settings do not allow. */
    public CatalogCompiler(SqlEngine engine, Consumer<Definition> environmentValidator) {
        this.environmentValidator = environmentValidator;
        this.engine = engine;
        this.validator = new SqlValidator(engine);
    }

    /** The files whose text differs from that in {@code catalog}. */
    public static List<DefinitionFile> findEditedFiles(Catalog catalog, Collection<DefinitionFile> files) {
        return files.stream()
                .filter(file -> !catalog.findDefinitionText(file.table()).equals(Optional.of(file.text())))
                .toList();
    }

    /**
     * Applies every edit that is valid and breaks no other table, and reports why the others were rejected. Tables that
     * {@code files} do not define are unchanged.
     */
    public CompilationResult compile(
            Catalog previous, Collection<DefinitionFile> files, ChangeValidator changeValidator) {
        return compile(previous, files, Map.of(), Set.of(), changeValidator);
    }

    /**
     * As {@link #compile(Catalog, Collection, ChangeValidator)}.
     *
     * @param renames maps new table names to old ones, in addition to the renames that {@code files} declare
     * @param removals the views and files of macros to remove
     */
    public CompilationResult compile(
            Catalog previous,
            Collection<DefinitionFile> files,
            Map<String, String> renames,
            Set<String> removals,
            ChangeValidator changeValidator) {
        long addedCount = files.stream()
                .filter(file -> previous.findTable(file.table()).isEmpty())
                .count();
        if (previous.getTables().size() + addedCount > MAX_TABLE_COUNT) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A warehouse may have at most " + MAX_TABLE_COUNT + " tables; this change would make "
                            + (previous.getTables().size() + addedCount) + ".");
        }
        try (SqlSession session = engine.openSession()) {
            return new LibraryEditSelector(
                            previous, session, validator, changeValidator, environmentValidator, files, removals)
                    .selectEdits(renames);
        }
    }
}
