package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.validation.TimestampLiterals;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.engine.parquet.ParquetTypeMapping;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the names and types of a query's columns without reading any data. */
public final class OutputColumns {
    private OutputColumns() {}

    /**
     * The columns in order, name to type. Fails if the query names a table or column that is not there, or gives two
     * of its columns one name.
     */
    public static Map<String, String> describe(SqlSession session, ValidatedQuery query, Map<String, Schema> schemas) {
        query.requireTables(schemas.keySet());
        Map<String, String> relations = bindEmptyTables(query, schemas);
        Map<String, String> columns = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        for (Map.Entry<String, String> column : session.queryList(
                Sql.withRelations(relations, "DESCRIBE (" + query.getSql() + ")"),
                row -> Map.entry(row.getString("column_name"), row.getString("column_type")))) {
            if (!seen.add(SqlIdentifiers.foldCase(column.getKey()))) {
                throw new FreshetException(
                        ErrorCode.INVALID_SQL,
                        "The query has two columns named '" + column.getKey() + "'; rename one with AS.");
            }
            columns.put(column.getKey(), column.getValue());
        }
        TimestampLiterals.rejectDroppedOffsets(session, Sql.withRelations(relations, query.getSql()));
        return columns;
    }

    /** Rejects a query whose columns would not read back from storage as the query returns them. */
    public static void requireStorable(
            SqlSession session, ValidatedQuery query, Map<String, Schema> schemas, Map<String, String> types) {
        types.forEach((name, type) -> ParquetTypeMapping.findUnsupportedPart(type)
                .ifPresent(part -> {
                    throw new FreshetException(
                            ErrorCode.INVALID_SQL,
                            "The column '" + name + "' holds the type " + part
                                    + ", which cannot be stored exactly; cast it to another type, such as TEXT.");
                }));
        if (query.hasCollation()) {
            rejectCollations(
                    session, Sql.withRelations(bindEmptyTables(query, schemas), query.getSql()), types.keySet());
        }
    }

    /** DESCRIBE omits a column's collation, and the definition of a table shows it. */
    private static void rejectCollations(SqlSession session, String query, Set<String> names) {
        for (String name : names) {
            session.execute("CREATE OR REPLACE TEMP TABLE _freshet_column AS SELECT " + Sql.quoteIdentifier(name)
                    + " AS c FROM (" + query + ") LIMIT 0");
            String definition = session.queryOne(
                    "SELECT sql FROM duckdb_tables() WHERE table_name = '_freshet_column'", row -> row.getString(1));
            if (definition.matches("(?is).*VARCHAR COLLATE (?!\"?(?:binary|c|posix)\\b).*")) {
                throw new FreshetException(
                        ErrorCode.INVALID_SQL,
                        "The column '" + name
                                + "' has a collation, which a table cannot store. Store a normalised value such as lower(..), or end the expression with COLLATE C and collate in queries.");
            }
        }
    }

    private static Map<String, String> bindEmptyTables(ValidatedQuery query, Map<String, Schema> schemas) {
        return schemas.entrySet().stream()
                .filter(table -> query.getTables().contains(table.getKey()))
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        table -> ParquetScan.of(table.getValue().columns(), List.of(), List.of())));
    }
}
