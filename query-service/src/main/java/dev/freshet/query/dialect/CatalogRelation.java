package dev.freshet.query.dialect;

import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A table or view as clients see it. {@code columnDescriptions} are by lower-case column name. */
public record CatalogRelation(
        String schema,
        String name,
        boolean isView,
        Optional<String> description,
        List<Column> columns,
        Map<String, String> columnDescriptions) {
    /** Returns {@code tables} and the views of {@code library}, as the schema {@code public}. */
    public static Stream<CatalogRelation> listPublic(
            List<Table> tables, Function<Table, Schema> schemas, SqlLibrary library) {
        return Stream.concat(
                tables.stream()
                        .map(table -> new CatalogRelation(
                                "public",
                                table.name(),
                                false,
                                table.definition().description(),
                                schemas.apply(table).columns(),
                                table.definition().getColumnDescriptions())),
                library.views().values().stream()
                        .map(view -> new CatalogRelation(
                                "public",
                                view.name(),
                                true,
                                view.description(),
                                view.columns(),
                                view.columnDescriptions())));
    }

    public Optional<String> findDescription(Column column) {
        return Optional.ofNullable(columnDescriptions.get(column.name().toLowerCase(Locale.ROOT)));
    }
}
