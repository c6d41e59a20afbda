package dev.freshet.query.execution;

import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.schema.Schema;
import dev.freshet.query.dialect.CatalogRelation;
import dev.freshet.query.dialect.PostgresCatalog;
import dev.freshet.query.system.SystemTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names that one query reads, resolved against the tables that its user may read. */
record QueryScope(
        WarehouseSnapshot snapshot,
        ReadAccess access,
        List<Table> tables,
        List<SystemTable> systemTables,
        List<String> catalogRelations,
        List<SystemTable> visibleSystemTables) {
    /** A table without a grant gives the same error as one that does not exist, and is never suggested. */
    static QueryScope resolve(
            ValidatedQuery query, WarehouseSnapshot snapshot, ReadAccess access, List<SystemTable> allSystemTables) {
        Map<String, Table> readable = snapshot.getCatalog().getTables().stream()
                .filter(access::canRead)
                .collect(Collectors.toMap(Table::name, table -> table));
        List<SystemTable> visible = allSystemTables.stream()
                .filter(table -> access.isUnrestricted() || table.enforcesGrants())
                .toList();
        List<String> catalogRelations = query.getTables().stream()
                .filter(name -> !readable.containsKey(name) && PostgresCatalog.isRelation(name))
                .toList();
        query.requireTables(Stream.of(
                        readable.keySet().stream(),
                        visible.stream().map(SystemTable::getName),
                        catalogRelations.stream())
                .flatMap(names -> names)
                .toList());
        return new QueryScope(
                snapshot,
                access,
                query.getTables().stream()
                        .filter(readable::containsKey)
                        .map(readable::get)
                        .toList(),
                visible.stream()
                        .filter(table -> query.getSystemTables().contains(table.getName()))
                        .toList(),
                catalogRelations,
                visible);
    }

    Schema getSchema(Table table) {
        return snapshot.getPublished(table).getSchema(table);
    }

    boolean isRowFiltered() {
        return tables.stream().anyMatch(access::isRowFiltered);
    }

    /** The relations that {@code pg_catalog} and {@code information_schema} list. */
    List<CatalogRelation> listRelations() {
        Stream<CatalogRelation> system = visibleSystemTables.stream()
                .map(table -> new CatalogRelation(
                        "system",
                        table.getName().substring("system.".length()),
                        true,
                        Optional.empty(),
                        table.getSchema().columns(),
                        Map.of()));
        List<Table> readable = snapshot.getCatalog().getTables().stream()
                .filter(access::canRead)
                .toList();
        snapshot.pinInParallel(readable);
        return Stream.concat(
                        CatalogRelation.listPublic(
                                readable, this::getSchema, access.filterLibrary(snapshot.getCatalog())),
                        system)
                .toList();
    }
}
