package dev.freshet.definitions.compile;

import dev.freshet.definitions.yaml.DefinitionParser;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The renames among a set of edits, and the table of the previous catalog that each edit continues. Not thread-safe. */
final class TableRenames {
    private final Catalog previous;
    private final Map<String, String> oldNamesByNewName = new HashMap<>();

    TableRenames(Catalog previous) {
        this.previous = previous;
    }

    /**
     * Records that {@code draft} takes over the table {@code oldName}. It does nothing if there is no such table or the rename
     * was applied earlier, so that {@code renamed_from} can stay in a definition.
     *
     * @param definedNames the tables whose definitions are being applied, edited or not
     * @param previousDraft gives the definition of an existing table
     */
    void add(
            DraftDefinition draft,
            String oldName,
            Set<String> definedNames,
            Function<Table, DraftDefinition> previousDraft) {
        Optional<Table> existing = previous.findTable(draft.getName());
        boolean isApplied = existing.flatMap(
                        table -> previousDraft.apply(table).parsed().renamedFrom())
                .equals(Optional.of(oldName));
        if (isApplied || previous.findTable(oldName).isEmpty()) {
            return;
        }
        if (existing.isPresent()) {
            throw createException(draft, oldName, "a table '" + draft.getName() + "' exists already. Drop it first.");
        }
        if (definedNames.contains(oldName)) {
            throw createException(draft, oldName, "'" + oldName + "' is still defined. Remove its definition.");
        }
        Optional<String> otherName = findNewName(oldName);
        if (otherName.isPresent()) {
            throw createException(draft, oldName, "it is also renamed to '" + otherName.get() + "'.");
        }
        oldNamesByNewName.put(draft.getName(), oldName);
    }

    void remove(String newName) {
        oldNamesByNewName.remove(newName);
    }

    /** The table of the previous catalog that the table {@code name} continues or replaces. */
    Optional<Table> findPredecessor(String name) {
        return previous.findTable(oldNamesByNewName.getOrDefault(name, name));
    }

    Optional<String> findNewName(String oldName) {
        return oldNamesByNewName.entrySet().stream()
                .filter(entry -> entry.getValue().equals(oldName))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    Collection<String> getOldNames() {
        return oldNamesByNewName.values();
    }

    private static InvalidDefinitionException createException(DraftDefinition draft, String oldName, String reason) {
        return new InvalidDefinitionException(draft.parsed()
                .createProblem(
                        DefinitionParser.RENAMED_FROM,
                        "Cannot rename '" + oldName + "' to '" + draft.getName() + "': " + reason));
    }
}
