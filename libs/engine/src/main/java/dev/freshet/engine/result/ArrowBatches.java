package dev.freshet.engine.result;

import java.io.IOException;
import java.io.OutputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.commons.io.output.ProxyOutputStream;
import org.duckdb.DuckDBResultSet;

/** A result as Arrow batches. It needs Arrow's optional libraries, and {@code java.base/java.nio} opened to them. */
record ArrowBatches(BufferAllocator allocator, ArrowReader reader) implements AutoCloseable {
    static ArrowBatches of(ResultSet result, int batchRowCount) throws SQLException {
        BufferAllocator allocator = new RootAllocator();
        return new ArrowBatches(allocator, (ArrowReader)
                result.unwrap(DuckDBResultSet.class).arrowExportStream(allocator, batchRowCount));
    }

    /** Loads the next batch into the reader's vectors. Arrow reports the engine's errors as failures to read. */
    boolean next() {
        try {
            return reader.loadNextBatch();
        } catch (IOException e) {
            throw new DriverException(new SQLException(e.getMessage(), e));
        }
    }

    /** Closing the writer emits the end-of-stream marker, which must be discarded after a failure. */
    void writeStream(OutputStream out) throws IOException {
        ProxyOutputStream target = new ProxyOutputStream(out);
        try (ArrowStreamWriter writer = new ArrowStreamWriter(reader.getVectorSchemaRoot(), reader, target)) {
            try {
                writer.start();
                while (next()) {
                    writer.writeBatch();
                }
                writer.end();
            } finally {
                target.setReference(OutputStream.nullOutputStream());
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (allocator) {
            reader.close();
        }
    }
}
