package dev.freshet.model.definition;

/**
 * The names in the log of a table with a {@code primary_key}. Such a definition compiles to two tables: the log, a raw
 * table with every version of every row, and a derived table that selects the newest version of each key from it.
 */
public final class KeyLog {
    public static final String TABLE_SUFFIX = "__log";

    /** When the row arrived. It never decreases within a Kafka partition. */
    public static final String LANDED_AT = "_landed_at";

    /** The row's file path or Kafka partition. */
    public static final String ORIGIN = "_origin";

    /** The row's line or offset. */
    public static final String POSITION = "_position";

    /** Whether the row deletes its key. */
    public static final String DELETED = "_deleted";

    /** Whether the record was a tombstone or a Debezium delete. */
    public static final String TOMBSTONE = "_tombstone";

    /** The columns that a Debezium update omitted because they did not change, each as {@link #formatUnchanged}. */
    public static final String UNCHANGED = "_unchanged";

    private KeyLog() {}

    public static boolean isLogName(String tableName) {
        return tableName.endsWith(TABLE_SUFFIX);
    }

    /** The name of the table whose definition declares {@code tableName}: itself, unless it is a log. */
    public static String getOwnerName(String tableName) {
        return isLogName(tableName) ? tableName.substring(0, tableName.length() - TABLE_SUFFIX.length()) : tableName;
    }

    public static String formatUnchanged(String columnName) {
        return "<" + columnName + ">";
    }

    /** The condition that a row has a value for a column, given the SQL literal of its {@link #formatUnchanged}. */
    public static String buildHasValueSql(String literal) {
        return "NOT contains(coalesce(" + UNCHANGED + ", ''), " + literal + ")";
    }
}
