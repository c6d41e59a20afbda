package dev.freshet.formats.conversion;

import java.util.List;
import java.util.Map;

/**
 * A query for the records of some files, split into fields.
 *
 * @param query has {@link #FILE_INDEX}, {@link #RECORD_INDEX}, {@link #LINE} and {@link #TEXT}, and only columns with reserved names
 * @param fields by column name, the value that is still to be converted; absent if there is none in any record
 * @param parsedValues by column name, SQL for a value that needs no conversion. Where it is NULL, the field applies
 * @param violations those that concern a whole record
 */
public record FieldQuery(
        String query, Map<String, Field> fields, Map<String, String> parsedValues, List<RowViolation> violations) {
    /** The zero-based index of a record's file in the batch. */
    public static final String FILE_INDEX = "_freshet_file_index";

    /** Identifies a record within its file, and ascends in file order. */
    public static final String RECORD_INDEX = "_freshet_record_index";

    public static final String LINE = "_freshet_line";

    /** The record as the file has it, or NULL if it was not kept. */
    public static final String TEXT = "_freshet_text";

    /** An expression over the query's columns, and its type. */
    public record Field(String sql, String type) {
        public static Field ofText(String sql) {
            return new Field(sql, "VARCHAR");
        }

        /** An instant, from a TIMESTAMP that is in UTC. */
        public static Field ofInstant(String timestamp) {
            return new Field("make_timestamptz(epoch_us(" + timestamp + "))", "TIMESTAMP WITH TIME ZONE");
        }
    }

    public static String getFieldName(int index) {
        return "_freshet_field" + index;
    }
}
