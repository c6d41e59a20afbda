package dev.freshet.model.catalog;

import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.definition.PrimaryKey;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** One version of the warehouse's tables, views and macros. Immutable. Table names are lower case. */
public final class Catalog {
    public static final Catalog EMPTY = new Catalog(0, Instant.EPOCH, List.of());

    private final long version;
    private final Instant appliedAt;
    private final List<Table> tables;
    private final SqlLibrary library;
    private final Map<String, Table> byName = new HashMap<>();
    private final Map<String, Table> byId = new HashMap<>();
    private final Map<String, List<Table>> dependents = new HashMap<>();

    /** A catalog without views and macros. */
    public Catalog(long version, Instant appliedAt, List<Table> tables) {
        this(version, appliedAt, tables, SqlLibrary.EMPTY);
    }

    /** {@code tables} must be in topological order: every source precedes its dependents. */
    public Catalog(long version, Instant appliedAt, List<Table> tables, SqlLibrary library) {
        this.version = version;
        this.appliedAt = appliedAt;
        this.library = library;
        this.tables = List.copyOf(tables);
        for (Table table : tables) {
            for (TableSource source : table.sources()) {
                if (!source.name().equals(table.name())) {
                    dependents
                            .computeIfAbsent(getTable(source.name()).name(), name -> new ArrayList<>())
                            .add(table);
                }
            }
            byName.put(table.name(), table);
            byId.put(table.id(), table);
        }
    }

    public long getVersion() {
        return version;
    }

    /** When this version was applied. */
    public Instant getAppliedAt() {
        return appliedAt;
    }

    /** Every table, in topological order. */
    public List<Table> getTables() {
        return tables;
    }

    public SqlLibrary getLibrary() {
        return library;
    }

    /** The definition text of each table, view and file of macros, by name. The tables are last, in topological order. */
    public Map<String, String> listDefinitionTexts() {
        Map<String, String> texts = new LinkedHashMap<>(library.listTexts());
        tables.stream().filter(table -> !table.isKeyLog()).forEach(table -> texts.put(table.name(), table.yaml()));
        return texts;
    }

    /** The definition text of the table, view or file of macros called {@code name}, in lower case. */
    public Optional<String> findDefinitionText(String name) {
        return findTable(name)
                .map(Table::yaml)
                .or(() -> Optional.ofNullable(library.views().get(name)).map(ViewDefinition::text))
                .or(() -> Optional.ofNullable(library.macroFiles().get(name)));
    }

    public Optional<Table> findTable(String name) {
        return Optional.ofNullable(byName.get(name.toLowerCase(Locale.ROOT)));
    }

    public Optional<Table> findTableById(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** The table called {@code name}. Throws {@code table_not_found} if there is none. */
    public Table getTable(String name) {
        return findTable(name)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.TABLE_NOT_FOUND,
                        library.views().containsKey(name.toLowerCase(Locale.ROOT))
                                ? "'" + name + "' is a view, which stores no rows."
                                : "There is no table '" + name + "'."
                                        + SpellingSuggestions.formatSuggestion(name, byName.keySet())));
    }

    /** The other tables whose SQL reads this one. */
    public List<Table> getDependents(Table table) {
        return Collections.unmodifiableList(dependents.getOrDefault(table.name(), List.of()));
    }

    /** The priority of each table by name: the maximum over the table and its transitive dependents. */
    public Map<String, Double> computeInheritedPriorities() {
        Map<String, Double> priorities = new HashMap<>();
        for (int i = tables.size() - 1; i >= 0; i--) {
            Table table = tables.get(i);
            double priority = priorities.merge(table.name(), table.definition().priority(), Math::max);
            table.sources().forEach(source -> priorities.merge(source.name(), priority, Math::max));
        }
        return priorities;
    }

    /** The log of a table with a {@code primary_key}; see {@link KeyLog}. */
    public Optional<Table> findKeyLog(Table table) {
        return findTable(table.name() + KeyLog.TABLE_SUFFIX).filter(Table::isKeyLog);
    }

    /** The table that loads the input of {@code table}: its log if it has a {@code primary_key}, and otherwise itself. */
    public Table getInputTable(Table table) {
        return findKeyLog(table).orElse(table);
    }

    /** Empty if the table has no {@code primary_key}. */
    public List<String> findPrimaryKey(Table table) {
        return findKeyLog(table)
                .flatMap(Table::findFeed)
                .flatMap(Feed::primaryKey)
                .map(PrimaryKey::columns)
                .orElse(List.of());
    }
}
