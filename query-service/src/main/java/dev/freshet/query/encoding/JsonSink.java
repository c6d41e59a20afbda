package dev.freshet.query.encoding;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.freshet.engine.result.JsonValues;
import dev.freshet.engine.result.ValueSink;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes values as JSON. */
record JsonSink(JsonGenerator json, TimestampText timestamps) implements ValueSink {
    JsonSink(JsonGenerator json) {
        this(json, new TimestampText());
    }

    @Override
    public void writeTimestamp(long micros) throws IOException {
        timestamps.write(micros, this);
    }

    @Override
    public void writeLong(long value) throws IOException {
        json.writeNumber(value);
    }

    @Override
    public void writeDouble(double value) throws IOException {
        json.writeNumber(value);
    }

    @Override
    public void writeUtf8(byte[] utf8, int offset, int length) throws IOException {
        json.writeUTF8String(utf8, offset, length);
    }

    @Override
    public void writeObject(@Nullable Object value) throws IOException {
        JsonValues.write(value, json);
    }
}
