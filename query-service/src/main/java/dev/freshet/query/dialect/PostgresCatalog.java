package dev.freshet.query.dialect;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import dev.freshet.engine.Sql;
import dev.freshet.model.schema.Column;
import dev.freshet.query.worker.InlineTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The relations of {@code pg_catalog} and {@code information_schema} and the PostgreSQL functions, as defined in
 * {@code pg_catalog.sql}. A query gets temporary copies of those that it uses. They derive from four base tables, which
 * are built for the query from what its user may read.
 */
public final class PostgresCatalog {
    /** Keeps the functions apart from the engine's own, which describe the engine and which the validator rejects. */
    public static final String FUNCTION_PREFIX = "pg_compat_";

    private static final Pattern HEADER = Pattern.compile("(?m)^CREATE (TABLE|VIEW|MACRO) (\\w+)");
    private static final Pattern WORD = Pattern.compile("\\w+");
    private static final String SETTINGS_PLACEHOLDER = "SETTINGS_PLACEHOLDER";
    private static final int FIRST_USER_OID = 16_384;

    /** By name, in dependency order. */
    private static final Map<String, Declaration> DECLARATIONS = loadDeclarations();

    private record Declaration(String statement, Set<String> words) {}

    /** What must exist before a query runs: first {@code tables}, then the result of {@code statements}. */
    public record CatalogSetup(List<InlineTable> tables, List<String> statements) {}

    private PostgresCatalog() {}

    static boolean isFunction(String name) {
        return DECLARATIONS.containsKey(FUNCTION_PREFIX + name);
    }

    public static boolean isRelation(String name) {
        return DECLARATIONS.containsKey(name) && !name.startsWith(FUNCTION_PREFIX);
    }

    /** Removes {@link #FUNCTION_PREFIX} from a column name or an error message. */
    public static String restoreFunctionNames(String text) {
        return text.replace(FUNCTION_PREFIX, "");
    }

    /**
     * Returns the setup of a translated query.
     *
     * @param relationNames the catalog relations that {@code sql} reads
     * @param relations called only if the query needs them
     */
    public static CatalogSetup createSetup(
            String sql,
            List<String> relationNames,
            Supplier<List<CatalogRelation>> relations,
            Map<String, String> settings) {
        Set<String> required = new HashSet<>(relationNames);
        if (sql.contains(FUNCTION_PREFIX)) {
            findWords(sql).stream()
                    .filter(word -> word.startsWith(FUNCTION_PREFIX))
                    .forEach(required::add);
        }
        List<String> statements = new ArrayList<>();
        for (Map.Entry<String, Declaration> entry : Lists.reverse(List.copyOf(DECLARATIONS.entrySet()))) {
            if (required.contains(entry.getKey())) {
                statements.add(0, entry.getValue().statement().replace(SETTINGS_PLACEHOLDER, formatMap(settings)));
                required.addAll(entry.getValue().words());
            }
        }
        List<InlineTable> tables = new ArrayList<>();
        if (required.contains("pg_base_relations") || required.contains("pg_base_columns")) {
            tables.addAll(describeRelations(relations.get()));
        }
        if (required.contains("pg_base_types")) {
            tables.add(describeTypes());
        }
        if (required.contains("pg_base_settings")) {
            tables.add(InlineTable.of(
                    "pg_base_settings",
                    "name VARCHAR, setting VARCHAR",
                    settings.entrySet().stream().map(setting -> List.of(setting.getKey(), setting.getValue()))));
        }
        return new CatalogSetup(tables, statements);
    }

    private static String formatMap(Map<String, String> entries) {
        return "MAP {"
                + Sql.join(
                        entries.entrySet(),
                        entry -> Sql.quoteString(entry.getKey()) + ": " + Sql.quoteString(entry.getValue()))
                + "}";
    }

    private static List<InlineTable> describeRelations(List<CatalogRelation> relations) {
        Set<Integer> usedOids = new HashSet<>();
        List<List<?>> relationRows = new ArrayList<>();
        List<List<?>> columnRows = new ArrayList<>();
        for (CatalogRelation relation : relations) {
            // Derived from the name, so that it is the same in a client's next query, on any replica.
            int oid = FIRST_USER_OID + Math.floorMod((relation.schema() + "." + relation.name()).hashCode(), 1 << 30);
            while (!usedOids.add(oid)) {
                oid++;
            }
            relationRows.add(Arrays.asList(
                    oid,
                    relation.schema(),
                    relation.name(),
                    relation.isView() ? "v" : "r",
                    relation.columns().size(),
                    relation.description().orElse(null)));
            int position = 0;
            for (Column column : relation.columns()) {
                PostgresColumnType type = PostgresColumnType.fromEngineType(column.type());
                columnRows.add(Arrays.asList(
                        oid,
                        ++position,
                        column.name(),
                        type.getOid(),
                        type.modifier(),
                        type.getLength(),
                        type.isArray(),
                        relation.findDescription(column).orElse(null)));
            }
        }
        return List.of(
                InlineTable.of(
                        "pg_base_relations",
                        "oid BIGINT, schema_name VARCHAR, name VARCHAR, kind VARCHAR, column_count SMALLINT, description VARCHAR",
                        relationRows.stream()),
                InlineTable.of(
                        "pg_base_columns",
                        "relation BIGINT, ordinal SMALLINT, name VARCHAR, type_oid BIGINT, modifier INTEGER, length SMALLINT, is_array BOOLEAN, description VARCHAR",
                        columnRows.stream()));
    }

    private static InlineTable describeTypes() {
        return InlineTable.of(
                "pg_base_types",
                "oid BIGINT, name VARCHAR, sql_name VARCHAR, length SMALLINT, category VARCHAR, element BIGINT, array_oid BIGINT",
                Stream.of(PostgresType.values()).flatMap(type -> {
                    String name = type.name().toLowerCase(Locale.ROOT);
                    return Stream.of(
                            List.of(
                                    type.getOid(),
                                    name,
                                    type.getSqlName(),
                                    type.getLength(),
                                    type.getCategory(),
                                    0,
                                    type.getArrayOid()),
                            List.of(
                                    type.getArrayOid(),
                                    "_" + name,
                                    type.getSqlName() + "[]",
                                    -1,
                                    'A',
                                    type.getOid(),
                                    0));
                }));
    }

    private static Map<String, Declaration> loadDeclarations() {
        String script;
        try {
            script = Resources.toString(
                    Resources.getResource(PostgresCatalog.class, "pg_catalog.sql"), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String functions = HEADER.matcher(script)
                .results()
                .filter(header -> header.group(1).equals("MACRO"))
                .map(header -> header.group(2))
                .collect(Collectors.joining("|"));
        String prefixed =
                script.replaceAll("(?m)^--.*", "").replaceAll("\\b(" + functions + ")\\(", FUNCTION_PREFIX + "$0");
        Map<String, Declaration> declarations = new LinkedHashMap<>();
        for (String statement :
                Splitter.on(";\n").trimResults().omitEmptyStrings().split(prefixed)) {
            String name = HEADER.matcher(statement)
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(2);
            declarations.put(
                    name, new Declaration(statement.replaceFirst("CREATE", "CREATE TEMP"), findWords(statement)));
        }
        return declarations;
    }

    private static Set<String> findWords(String sql) {
        return WORD.matcher(sql).results().map(MatchResult::group).collect(Collectors.toSet());
    }
}
