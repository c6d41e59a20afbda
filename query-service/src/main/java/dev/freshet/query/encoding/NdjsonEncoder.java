package dev.freshet.query.encoding;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.freshet.engine.result.BoundQuery;
import dev.freshet.engine.result.JsonValues;
import dev.freshet.engine.result.ValueSink;
import dev.freshet.model.schema.Column;
import java.io.OutputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One JSON object a line. */
public record NdjsonEncoder() implements ResultEncoder {
    @Override
    public void write(BoundQuery query, OutputStream out) {
        query.readRows((columns, rows) -> {
            SerializedString[] keys = createDistinctKeys(columns);
            try (JsonGenerator json = JsonValues.JSON.createGenerator(out)) {
                ValueSink values = new JsonSink(json);
                while (rows.next()) {
                    json.writeStartObject();
                    for (int column = 0; column < keys.length; column++) {
                        json.writeFieldName(keys[column]);
                        rows.read(column, values);
                    }
                    json.writeEndObject();
                    json.writeRaw('\n');
                }
            }
        });
    }

    /** A repeated name gets a number, or readers would keep only one of its values. */
    private static SerializedString[] createDistinctKeys(List<Column> columns) {
        Set<String> keys = new LinkedHashSet<>();
        for (Column column : columns) {
            String key = column.name();
            for (int repeat = 1; !keys.add(key); repeat++) {
                key = column.name() + "_" + repeat;
            }
        }
        return keys.stream().map(SerializedString::new).toArray(SerializedString[]::new);
    }
}
