package dev.freshet.scheduler.definitions;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.log.CatalogLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The changes to a table that need no new definition. */
public final class TableControls {
    /**
     * The result of an operation.
     *
     * @param version the catalog version that has the change
     * @param message describes the effect to the user
     */
    public record ControlResult(
            @JsonProperty("table") String table,
            @JsonProperty("version") long version,
            @JsonProperty("message") String message) {}

    private final CatalogLog log;
    private final DefinitionService definitions;

    TableControls(CatalogLog log, DefinitionService definitions) {
        this.log = log;
        this.definitions = definitions;
    }

    /** Unless {@code force} is set, rejects a table whose state reflects expired rows. */
    ControlResult rebuildTable(String name, boolean force) {
        Catalog catalog = replaceTable(name, (previous, table) -> {
            if (!force) {
                rejectLoss(definitions.createDataLossValidator(previous).findRebuildLoss(table), "");
            }
            return table.withRevision(previous.getVersion() + 1);
        });
        Table table = catalog.getTable(name);
        String message = catalog.getInputTable(table).findFeed().isPresent()
                ? "Its input is being read again. Rows whose files or records are gone stay."
                : "It is being computed again, and its present rows answer meanwhile. Frozen ranges keep their rows.";
        return new ControlResult(
                table.name(),
                catalog.getVersion(),
                table.paused() ? "It will be rebuilt once it is resumed." : message);
    }

    ControlResult pauseTable(String name) {
        Catalog catalog = replaceTable(name, (previous, table) -> table.withPaused(true));
        return new ControlResult(
                catalog.getTable(name).name(),
                catalog.getVersion(),
                "It is paused: it answers queries and takes no updates.");
    }

    ControlResult resumeTable(String name) {
        Catalog catalog = replaceTable(name, (previous, table) -> table.withPaused(false));
        return new ControlResult(
                catalog.getTable(name).name(),
                catalog.getVersion(),
                "It is running, and catches up on what it missed.");
    }

    /** Unless {@code force} is set, rejects a table whose rows cannot all be reloaded or recomputed. */
    ControlResult dropTable(String name, boolean force) {
        definitions.applyDirectory();
        String folded = name.toLowerCase(Locale.ROOT);
        if (log.fetchLatest().getLibrary().hasDefinition(folded)) {
            return new ControlResult(
                    folded, definitions.removeFromLibrary(folded).getVersion(), "It is dropped.");
        }
        String dropped = log.fetchLatest().getTable(name).name();
        Catalog catalog = log.commit(previous -> {
            Table table = previous.getTable(name);
            requireNoDependents(previous, table, table.name());
            previous.findKeyLog(table).ifPresent(keyLog -> requireNoDependents(previous, keyLog, table.name()));
            if (!force) {
                rejectLoss(
                        definitions.createDataLossValidator(previous).findDropLoss(previous.getInputTable(table)),
                        " To keep the rows under another name, use `renamed_from`.");
            }
            return previous.getTables().stream()
                    .filter(other -> !other.getOwnerName().equals(dropped))
                    .toList();
        });
        String file = definitions.findIgnoredFiles().stream()
                .filter(ignored -> ignored.table().equals(dropped))
                .map(ignored -> " " + ignored.path() + " is still there and is ignored until it changes: delete it, or"
                        + " run `freshet apply` to make the table anew.")
                .collect(Collectors.joining());
        return new ControlResult(
                dropped, catalog.getVersion(), "It is dropped, and its stored rows will be deleted." + file);
    }

    private static void requireNoDependents(Catalog catalog, Table table, String droppedName) {
        List<String> readers = Stream.concat(
                        catalog.getDependents(table).stream(),
                        catalog.getTables().stream()
                                .filter(other ->
                                        other.definition().getReferencedTables().contains(table.name())))
                .map(Table::name)
                .filter(reader -> !reader.equals(droppedName))
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
        catalog.getLibrary().views().values().stream()
                .filter(view -> view.tables().contains(table.name()))
                .forEach(view -> readers.add(view.name()));
        if (!readers.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.HAS_DEPENDENTS,
                    "'" + table.name() + "' is read by the SQL or checks of " + String.join(", ", readers)
                            + ". Drop or change those first.");
        }
    }

    private Catalog replaceTable(String name, BiFunction<Catalog, Table, Table> change) {
        return log.commit(previous -> {
            String tableName = previous.getTable(name).name();
            return previous.getTables().stream()
                    .map(table -> table.name().equals(tableName)
                                    || table.getOwnerName().equals(tableName)
                            ? change.apply(previous, table)
                            : table)
                    .toList();
        });
    }

    private static void rejectLoss(Optional<String> loss, String advice) {
        if (loss.isPresent()) {
            throw new FreshetException(
                    ErrorCode.WOULD_LOSE_DATA,
                    loss.get() + " To accept that, use --force, or force=true over HTTP." + advice);
        }
    }
}
