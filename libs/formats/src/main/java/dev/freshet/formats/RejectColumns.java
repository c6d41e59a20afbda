package dev.freshet.formats;

import dev.freshet.model.schema.Column;
import java.util.List;

/** The columns of the objects that hold rejected rows. */
public final class RejectColumns {
    /** The one-based line number in the decompressed file; in a Parquet file, the row number. */
    public static final Column LINE = new Column(1, "line", "BIGINT");

    public static final Column REASON = new Column(2, "reason", "VARCHAR");
    public static final Column TEXT = new Column(3, "text", "VARCHAR");
    public static final List<Column> COLUMNS = List.of(LINE, REASON, TEXT, Column.FILE_ID);

    private RejectColumns() {}
}
