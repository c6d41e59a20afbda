package dev.freshet.query.execution;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.ViewDefinition;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.service.access.Roles;
import dev.freshet.service.access.User;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The tables and rows that a user may read.
 *
 * @param grants by table id, the conditions that the user's groups are granted; empty for a user with the role reader
 */
public record ReadAccess(User user, Optional<Map<String, TableGrant>> grants) {
    /** {@code table} is the present definition; a row is visible if it satisfies any of {@code conditions}. */
    public record TableGrant(Table table, List<String> conditions) {}

    /** Grants come from the present catalog even for a past snapshot, so that revoking one also closes the history. */
    static ReadAccess resolve(User user, Supplier<Catalog> presentCatalog) {
        if (user.hasRole(Roles.READER)) {
            return new ReadAccess(user, Optional.empty());
        }
        Map<String, TableGrant> grants = new HashMap<>();
        for (Table table : presentCatalog.get().getTables()) {
            List<String> conditions = table.definition().getGrants().entrySet().stream()
                    .filter(grant -> user.groups().contains(grant.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            if (!conditions.isEmpty()) {
                grants.put(table.id(), new TableGrant(table, conditions));
            }
        }
        return new ReadAccess(user, Optional.of(grants));
    }

    public boolean isUnrestricted() {
        return grants.isEmpty();
    }

    public boolean canRead(Table table) {
        return grants.map(byId -> byId.containsKey(table.id())).orElse(true);
    }

    /** Removes the views that read a table without a grant. The others read their tables with the user's row conditions. */
    public SqlLibrary filterLibrary(Catalog catalog) {
        SqlLibrary library = catalog.getLibrary();
        return isUnrestricted()
                ? library
                : library.without(library.views().values().stream()
                        .filter(view ->
                                !view.tables().stream().map(catalog::getTable).allMatch(this::canRead))
                        .map(ViewDefinition::name)
                        .toList());
    }

    boolean isRowFiltered(Table table) {
        return findRowGrant(table).isPresent();
    }

    /**
     * Returns the query that reads the granted rows of {@code scan}. {@code OFFSET 0} keeps the optimizer from evaluating
     * the user's expressions before the condition, where an error could quote another row. {@code TRY} hides a row on which
     * the condition itself fails.
     */
    String filterRows(Table table, Schema schema, String scan, ZoneId zone) {
        return findRowGrant(table)
                .map(grant -> {
                    String condition = grant.conditions().stream()
                            .map(each -> "TRY(" + each + "\n)")
                            .collect(Collectors.joining(" OR "));
                    List<Column> used = grant.table().schema().columns().stream()
                            .filter(column -> condition
                                    .toLowerCase(Locale.ROOT)
                                    .contains(column.name().toLowerCase(Locale.ROOT)))
                            .toList();
                    if (!used.stream()
                            .allMatch(column -> schema.columns().stream()
                                    .anyMatch(stored -> stored.name().equals(column.name())))) {
                        throw new FreshetException(
                                ErrorCode.FORBIDDEN,
                                "The grant on '" + table.name()
                                        + "' uses a column that this version of the table lacks.");
                    }
                    if (TimeZoneDependence.mayDependOn(zone, condition, used)) {
                        throw new FreshetException(
                                ErrorCode.FORBIDDEN,
                                "The grant on '" + table.name()
                                        + "' depends on the time zone; read it after SET TIME ZONE 'UTC'.");
                    }
                    return "SELECT * FROM (" + scan + ") WHERE " + condition + " OFFSET 0";
                })
                .orElse(scan);
    }

    private Optional<TableGrant> findRowGrant(Table table) {
        return grants.map(byId -> byId.get(table.id()))
                .filter(grant -> !grant.conditions().contains(Definition.ALL_ROWS));
    }
}
