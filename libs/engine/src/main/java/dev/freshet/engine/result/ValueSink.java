package dev.freshet.engine.result;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Receives the values of a result one at a time. Common types may be passed without boxing. */
public interface ValueSink {
    void writeLong(long value) throws IOException;

    void writeDouble(double value) throws IOException;

    /** {@code utf8} is valid only during the call. */
    void writeUtf8(byte[] utf8, int offset, int length) throws IOException;

    /** Microseconds since 1970 in UTC. Plus and minus {@link Long#MAX_VALUE} are the infinities. */
    void writeTimestamp(long micros) throws IOException;

    /** NULL, or a value of one of the types that {@link DriverValues#convert} returns. */
    void writeObject(@Nullable Object value) throws IOException;
}
