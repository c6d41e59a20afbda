package dev.freshet.query.encoding;

import com.google.common.base.Splitter;
import dev.freshet.engine.result.BoundQuery;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Writes the types of a query's parameters, without running it. */
public record ParameterTypeEncoder() implements ResultEncoder {
    private static final String SEPARATOR = "\0";

    public static List<String> decode(byte[] encoded) {
        return Splitter.on(SEPARATOR).splitToList(new String(encoded, StandardCharsets.UTF_8));
    }

    @Override
    public void write(BoundQuery query, OutputStream out) {
        try {
            out.write(String.join(SEPARATOR, query.getParameterTypes()).getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
