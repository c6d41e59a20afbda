package dev.freshet.definitions.yaml;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.definition.PrimaryKey;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.error.SpellingSuggestions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Derives the two tables of a definition with a {@code primary_key}; see {@link KeyLog}. */
final class KeyedTableDefinitions {
    private static final Duration LOG_PARTITION = Duration.ofHours(1);

    private KeyedTableDefinitions() {}

    /** Parses the keys that make a feed's rows replace each other. */
    static Optional<PrimaryKey> parsePrimaryKey(YamlMapping keys, List<FeedColumn> columns) {
        if (keys.get("primary_key").isEmpty()) {
            keys.forbidKeys(List.of("sequence_by", "delete_when"), "needs `primary_key`.");
            return Optional.empty();
        }
        keys.forbidKeys(
                List.of("lateness", "late", "max_future", "load"),
                "cannot be used with `primary_key`, under which any row may still change.");
        List<String> columnNames =
                getColumnNames(columns, keys.get("files").flatMap(value -> value.parseWith(FilePattern::parse)));
        Function<YamlValue, Optional<String>> parseColumnName = value -> value.asText()
                .flatMap(name -> columnNames.stream()
                        .filter(name::equalsIgnoreCase)
                        .findFirst()
                        .or(() -> value.reject("names '" + name + "', which is not a declared column."
                                + SpellingSuggestions.formatSuggestion(name, columnNames))));
        YamlValue keyValue = keys.get("primary_key").get();
        List<String> keyColumns = keyValue.asNonEmptyTexts().isEmpty()
                ? List.of()
                : keyValue.asList(parseColumnName).stream().distinct().toList();
        return Optional.of(new PrimaryKey(
                keyColumns,
                keys.get("sequence_by").flatMap(parseColumnName),
                keys.getText("delete_when"),
                keys.getText("where")));
    }

    /** The raw table with every version of every row. */
    static Definition createLogDefinition(Definition definition, Feed feed) {
        PrimaryKey key = feed.primaryKey().orElseThrow();
        List<FeedColumn> columns = new ArrayList<>();
        for (FeedColumn column : feed.columns()) {
            boolean isRequired = column.required()
                    || key.requiresColumn(column.name())
                    || definition.time().filter(column.name()::equalsIgnoreCase).isPresent();
            columns.add(new FeedColumn(
                    column.name(),
                    column.type(),
                    column.from(),
                    column.formats(),
                    column.expr(),
                    isRequired,
                    column.metadata()));
        }
        boolean isTopic = feed.topic().isPresent();
        columns.add(createMetadataColumn(KeyLog.LANDED_AT, "TIMESTAMP", isTopic ? KeyLog.LANDED_AT : "landed_at"));
        columns.add(
                isTopic
                        ? createMetadataColumn(KeyLog.ORIGIN, "INTEGER", TopicSource.PARTITION)
                        : createMetadataColumn(KeyLog.ORIGIN, "VARCHAR", "path"));
        columns.add(createMetadataColumn(KeyLog.POSITION, "BIGINT", isTopic ? TopicSource.OFFSET : "line"));
        if (isTopic) {
            columns.add(createMetadataColumn(KeyLog.TOMBSTONE, "BOOLEAN", KeyLog.TOMBSTONE));
        }
        if (isDebezium(feed)) {
            columns.add(createMetadataColumn(KeyLog.UNCHANGED, "VARCHAR", KeyLog.UNCHANGED));
        }
        String isDeleted = (isTopic ? KeyLog.TOMBSTONE : "false")
                + key.deleteWhen()
                        .map(condition -> " OR coalesce((" + condition + "\n), false)")
                        .orElse("");
        columns.add(new FeedColumn(KeyLog.DELETED, "BOOLEAN", List.of(), List.of(), Optional.of(isDeleted), false));
        return new Definition(
                feed.toKeyLog(columns),
                Optional.of(KeyLog.LANDED_AT),
                LOG_PARTITION,
                Optional.empty(),
                Optional.of(new Definition.Rollup(Duration.ofDays(1), Duration.ofDays(7))),
                definition.priority(),
                Optional.empty(),
                List.of(),
                Map.of(),
                List.of(),
                Optional.of("Every version of every row of its table."),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    /** The derived table with the newest version of each key. */
    static Definition createTableDefinition(String tableName, Definition definition, Feed feed) {
        PrimaryKey key = feed.primaryKey().orElseThrow();
        List<String> columns = getColumnNames(feed.columns(), feed.findFilePattern());
        String log = Sql.quoteIdentifier(tableName + KeyLog.TABLE_SUFFIX);
        String newestRows = isDebezium(feed) ? buildNewestValuesSql(log, key, columns) : buildNewestRowsSql(log, key);
        String sql = "SELECT " + Sql.join(columns, Sql::quoteIdentifier) + " FROM (" + newestRows + ") WHERE NOT "
                + KeyLog.DELETED
                + key.where().map(condition -> " AND (" + condition + "\n)").orElse("");
        return definition.withOrigin(new Derivation(sql, List.of(), Map.of(), new RefreshPolicy.Eager()));
    }

    private static String buildNewestRowsSql(String log, PrimaryKey key) {
        List<String> order = Stream.concat(
                        key.sequenceBy().stream(), Stream.of(KeyLog.LANDED_AT, KeyLog.ORIGIN, KeyLog.POSITION))
                .toList();
        return "SELECT * FROM " + log + " QUALIFY row_number() OVER (PARTITION BY "
                + Sql.join(key.columns(), Sql::quoteIdentifier) + " ORDER BY "
                + Sql.join(order, column -> Sql.quoteIdentifier(column) + " DESC") + ") = 1";
    }

    /** A Debezium update may omit any column, so each column takes the newest value that it has. */
    private static String buildNewestValuesSql(String log, PrimaryKey key, List<String> columns) {
        String order = "struct_pack(" + KeyLog.LANDED_AT + ", " + KeyLog.ORIGIN + ", " + KeyLog.POSITION + ")";
        String values = Sql.join(columns, column -> {
            String name = Sql.quoteIdentifier(column);
            return key.columns().contains(column)
                    ? name
                    : "arg_max_null(" + name + ", " + order + ") FILTER (WHERE "
                            + KeyLog.buildHasValueSql(Sql.quoteString(KeyLog.formatUnchanged(column))) + ") AS " + name;
        });
        return "SELECT " + values + ", arg_max(" + KeyLog.DELETED + ", " + order + ") AS " + KeyLog.DELETED + " FROM "
                + log + " GROUP BY " + Sql.join(key.columns(), Sql::quoteIdentifier);
    }

    private static List<String> getColumnNames(List<FeedColumn> columns, Optional<FilePattern> files) {
        List<String> names =
                new ArrayList<>(columns.stream().map(FeedColumn::name).toList());
        files.ifPresent(pattern -> names.addAll(pattern.getCaptureNames()));
        files.filter(FilePattern::hasTime).ifPresent(pattern -> names.add(FilePattern.FILE_TIME));
        return names;
    }

    private static boolean isDebezium(Feed feed) {
        return feed.topic().filter(TopicSource::debezium).isPresent();
    }

    private static FeedColumn createMetadataColumn(String name, String type, String metadata) {
        return new FeedColumn(name, type, List.of(), List.of(), Optional.empty(), false, Optional.of(metadata));
    }
}
