package dev.freshet.query.encoding;

import dev.freshet.engine.result.BoundQuery;
import java.io.OutputStream;

/** CSV with a header. NULL is an empty cell, and the empty text is two quotes. */
public record CsvEncoder(FormulaPolicy formulas) implements ResultEncoder {
    /** How to write a string that a spreadsheet would evaluate as a formula. */
    public enum FormulaPolicy {
        /** Unchanged, for programs. */
        KEPT,
        /** Quoted and prefixed with an apostrophe. */
        ESCAPED
    }

    @Override
    public void write(BoundQuery query, OutputStream out) {
        query.readRows((columns, rows) -> {
            CsvLineBuffer lines = new CsvLineBuffer(formulas, out);
            columns.forEach(column -> lines.writeText(column.name()));
            lines.endLine();
            for (int width = columns.size(); rows.next(); lines.endLine()) {
                for (int column = 0; column < width; column++) {
                    rows.read(column, lines);
                }
            }
            lines.flush();
        });
    }
}
