package dev.freshet.ingest.topic;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.topic.RecordPosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Copies unchanged large columns from a row's old key to its new one. Debezium sends a changed key as a delete and a
 * create, and the create omits those columns, although the new key has no earlier row to take them from. Not thread-safe.
 */
final class KeyChangeResolver {
    private static final String POSITION = Column.FILE_ID.name();

    /**
     * A create event that omits {@code unchangedColumns}.
     *
     * @param oldKey the text of each key column's previous value, by column name
     */
    record KeyChange(long position, Instant landedAt, Map<String, String> oldKey, List<String> unchangedColumns) {}

    private record Lookup(long position, Optional<String> text) {}

    private final SqlSession session;
    private final Schema schema;

    /** By column name and then by record position, the text of each copied value; empty for NULL. */
    private final Map<String, Map<Long, Optional<String>>> copiedValues = new TreeMap<>();

    private boolean hasMissingValue;

    KeyChangeResolver(SqlSession session, Schema schema) {
        this.session = session;
        this.schema = schema;
    }

    /** Returns a query for {@code batchRows} with the omitted values filled in from them and from {@code storedRows}. */
    String resolveKeyChanges(List<KeyChange> changes, String storedRows, String batchRows) {
        String oldKeyRows = "old_keys_" + UUID.randomUUID().toString().replace("-", "");
        session.execute("CREATE TEMP TABLE " + oldKeyRows + " AS SELECT * FROM (SELECT * FROM (" + storedRows
                + ") UNION ALL SELECT * FROM (" + batchRows + ")) WHERE NOT " + KeyLog.DELETED + " AND "
                + buildKeyCondition(changes));
        // In time order, because a key may change several times in one batch.
        for (KeyChange change : changes.stream()
                .sorted(Comparator.comparing(KeyChange::landedAt))
                .toList()) {
            change.unchangedColumns().forEach(column -> copyValue(change, column, oldKeyRows));
        }
        List<String> replacements = new ArrayList<>();
        copiedValues.forEach((column, values) -> replacements.add(values.entrySet().stream()
                .map(value -> " WHEN " + value.getKey() + " THEN " + buildCast(value.getValue(), column))
                .collect(Collectors.joining(
                        "",
                        "CASE " + POSITION,
                        " ELSE " + Sql.quoteIdentifier(column) + " END AS " + Sql.quoteIdentifier(column)))));
        replacements.add(
                "CASE WHEN " + POSITION + " IN (" + Sql.join(changes, change -> Long.toString(change.position()))
                        + ") THEN NULL ELSE " + KeyLog.UNCHANGED + " END AS " + KeyLog.UNCHANGED);
        return "SELECT * REPLACE (" + String.join(", ", replacements) + ") FROM (" + batchRows + ")";
    }

    /** Whether an old key had no row, so that a value became NULL. */
    boolean hasMissingValue() {
        return hasMissingValue;
    }

    private void copyValue(KeyChange change, String column, String oldKeyRows) {
        Map<Long, Optional<String>> values = copiedValues.computeIfAbsent(column, absent -> new TreeMap<>());
        RecordPosition position = RecordPosition.decode(change.position());
        String isCopied =
                values.isEmpty() ? "false" : POSITION + " IN (" + Sql.join(values.keySet(), Object::toString) + ")";
        List<Lookup> found = session.queryList(
                "SELECT " + POSITION + ", " + Sql.quoteIdentifier(column) + "::VARCHAR FROM " + oldKeyRows + " WHERE "
                        + buildKeyCondition(List.of(change))
                        + " AND " + KeyLog.LANDED_AT + " <= " + Sql.formatTimestamp(change.landedAt()) + " AND NOT ("
                        + KeyLog.ORIGIN + " = " + position.partition() + " AND " + POSITION + " >= " + change.position()
                        + ")"
                        + " AND (" + KeyLog.buildHasValueSql(Sql.quoteString(KeyLog.formatUnchanged(column))) + " OR "
                        + isCopied + ") ORDER BY " + KeyLog.LANDED_AT + " DESC, " + POSITION + " DESC LIMIT 1",
                row -> new Lookup(row.getLong(1), Optional.ofNullable(row.getString(2))));
        hasMissingValue |= found.isEmpty();
        values.put(
                change.position(),
                found.isEmpty()
                        ? Optional.empty()
                        : values.getOrDefault(
                                found.get(0).position(), found.get(0).text()));
    }

    /** Exact for one change. For several, it selects a superset of their old keys. */
    private String buildKeyCondition(List<KeyChange> changes) {
        return changes.get(0).oldKey().keySet().stream()
                .map(column -> Sql.quoteIdentifier(column) + " IN ("
                        + Sql.join(
                                changes,
                                change -> buildCast(
                                        Optional.ofNullable(change.oldKey().get(column)), column))
                        + ")")
                .collect(Collectors.joining(" AND "));
    }

    private String buildCast(Optional<String> text, String column) {
        return "TRY_CAST(" + text.map(Sql::quoteString).orElse("NULL") + " AS "
                + schema.findColumn(column).orElseThrow().type() + ")";
    }
}
