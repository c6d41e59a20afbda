package dev.freshet.definitions.compile;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.Table;
import java.util.List;

/**
 * The tables, views and macros that result from applying edits to a catalog.
 *
 * @param tables in topological order; a table whose edit was rejected is unchanged or absent
 * @param problems why edits were rejected
 */
public record CompilationResult(List<Table> tables, SqlLibrary library, List<DefinitionProblem> problems) {
    /** This result as the catalog version after {@code previous}. */
    public Catalog toCatalog(Catalog previous) {
        return new Catalog(previous.getVersion() + 1, previous.getAppliedAt(), tables, library);
    }
}
