package dev.freshet.query.encoding;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.freshet.engine.result.BoundQuery;
import dev.freshet.engine.result.JsonValues;
import dev.freshet.engine.result.ValueSink;
import dev.freshet.model.schema.Column;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Map;

/** One JSON object: {@code columns}, {@code rows} as arrays, and then members that are known only at the end. */
public record JsonEncoder(JsonTrailer trailer) implements ResultEncoder {
    /** Gives the members after the rows. Their values are null, numbers, strings or maps of these. */
    public interface JsonTrailer extends Serializable {
        Map<String, ?> getMembers();
    }

    @Override
    public void write(BoundQuery query, OutputStream out) {
        query.readRows((columns, rows) -> {
            try (JsonGenerator json = JsonValues.JSON.createGenerator(out)) {
                json.writeStartObject();
                json.writeArrayFieldStart("columns");
                for (Column column : columns) {
                    json.writeStartObject();
                    json.writeStringField("name", column.name());
                    json.writeStringField("type", column.type());
                    json.writeEndObject();
                }
                json.writeEndArray();
                json.writeArrayFieldStart("rows");
                ValueSink values = new JsonSink(json);
                int width = columns.size();
                while (rows.next()) {
                    json.writeStartArray();
                    for (int column = 0; column < width; column++) {
                        rows.read(column, values);
                    }
                    json.writeEndArray();
                }
                json.writeEndArray();
                for (Map.Entry<String, ?> member : trailer.getMembers().entrySet()) {
                    json.writeFieldName(member.getKey());
                    JsonValues.write(member.getValue(), json);
                }
                json.writeEndObject();
            }
        });
    }
}
