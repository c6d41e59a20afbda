package dev.freshet.definitions.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/** Lists the catalog versions that changed definitions, and builds the edits that restore one of them. */
public final class DefinitionHistory {
    /**
     * A catalog version that changed definitions.
     *
     * @param changedTables the tables that it created, edited or renamed
     */
    public record DefinitionVersion(
            @JsonProperty("version") long version,
            @JsonProperty("appliedAt") Instant appliedAt,
            @JsonProperty("changedTables") List<String> changedTables,
            @JsonProperty("droppedTables") List<String> droppedTables) {}

    /** The definitions of an earlier version, and the renames that restore its table names, from new name to old. */
    public record Rollback(List<DefinitionFile> files, Map<String, String> renames) {}

    private final Catalog current;
    private final LongFunction<Catalog> catalogs;

    /** {@code catalogs} gives any version up to that of {@code current}. */
    public DefinitionHistory(Catalog current, LongFunction<Catalog> catalogs) {
        this.current = current;
        this.catalogs = catalogs;
    }

    /** The newest {@code limit} versions that changed definitions, newest first. Pausing and rebuilding change none. */
    public List<DefinitionVersion> listVersions(int limit) {
        List<DefinitionVersion> versions = new ArrayList<>();
        Catalog after = current;
        while (after.getVersion() > 0 && versions.size() < limit) {
            Catalog before = catalogs.apply(after.getVersion() - 1);
            List<String> changed = CatalogCompiler.findEditedFiles(before, getFiles(after)).stream()
                    .map(DefinitionFile::table)
                    .toList();
            List<String> dropped = findDroppedTables(before, after);
            if (!changed.isEmpty() || !dropped.isEmpty()) {
                versions.add(new DefinitionVersion(after.getVersion(), after.getAppliedAt(), changed, dropped));
            }
            after = before;
        }
        return versions;
    }

    /** The edits that restore {@code version}, or without it the definitions before the last change. */
    public Rollback buildRollback(Optional<Long> version) {
        long target = version.orElseGet(this::findPreviousVersion);
        if (target < 1 || target > current.getVersion()) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "version must be from 1 to " + current.getVersion() + ", not " + target + ".");
        }
        Catalog restored = catalogs.apply(target);
        Map<String, String> renames = new HashMap<>();
        for (Table table : restored.getTables()) {
            current.findTableById(table.id())
                    .map(Table::name)
                    .filter(name -> !name.equals(table.name()))
                    .ifPresent(name -> renames.put(table.name(), name));
        }
        return new Rollback(getFiles(restored), renames);
    }

    private long findPreviousVersion() {
        List<DefinitionVersion> versions = listVersions(2);
        if (versions.size() < 2) {
            throw new FreshetException(
                    ErrorCode.CONFLICT, "There is no earlier version of the definitions to restore.");
        }
        return versions.get(1).version();
    }

    private static List<String> findDroppedTables(Catalog before, Catalog after) {
        return before.getTables().stream()
                .filter(table -> after.findTableById(table.id()).isEmpty()
                        && after.findDefinitionText(table.name()).isEmpty())
                .map(Table::name)
                .toList();
    }

    private static List<DefinitionFile> getFiles(Catalog catalog) {
        return catalog.listDefinitionTexts().entrySet().stream()
                .map(entry -> DefinitionFile.of(entry.getKey(), entry.getValue()))
                .toList();
    }
}
