package dev.freshet.query.postgres;

import dev.freshet.engine.result.BoundQuery;
import dev.freshet.query.encoding.ResultEncoder;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.List;

/** Encodes a result as a RowDescription and DataRow messages. */
record DataRowEncoder(FormatCodes formats, ZoneId zone) implements ResultEncoder {
    static final int BATCH_BYTES = 8192;

    @Override
    public void write(BoundQuery query, OutputStream out) {
        query.readRows((columns, rows) -> {
            RowDescription description = RowDescription.of(columns, query.sql());
            MessageBuffer buffer = description.encode(formats, new MessageBuffer());
            List<FieldWriter> fields = FieldWriter.createAll(description, formats, zone, buffer);
            while (rows.next()) {
                FieldWriter.copyRow(rows, fields, buffer.begin('D'));
                if (buffer.end().size() >= BATCH_BYTES) {
                    buffer.drainTo(out);
                }
            }
            buffer.drainTo(out);
        });
    }
}
