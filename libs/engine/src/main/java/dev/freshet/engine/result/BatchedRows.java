package dev.freshet.engine.result;

import dev.freshet.model.schema.Column;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Rows of primitive types, fetched a column at a time. The driver allocates each string from native code, which costs
 * several times as much as encoding the result.
 */
final class BatchedRows implements ResultRows {
    /** Equal to the driver's chunk size, so both readers need the same heap. */
    private static final int BATCH_ROWS = 2048;

    private final ArrowBatches batches;
    private final VectorSchemaRoot batch;
    private final BatchColumn[] columns;
    private int rows;
    private int row;

    private BatchedRows(ArrowBatches batches, List<BatchColumn> columns) throws IOException {
        this.batches = batches;
        this.batch = batches.reader().getVectorSchemaRoot();
        this.columns = columns.toArray(BatchColumn[]::new);
    }

    /** Empty, with the result untouched, unless every column has a plain type. */
    static Optional<ResultRows> of(ResultSet result, List<Column> columns) throws SQLException, IOException {
        List<BatchColumn> plain = columns.stream()
                .flatMap(column -> BatchColumn.of(column.type()).stream())
                .toList();
        return plain.size() == columns.size()
                ? Optional.of(new BatchedRows(ArrowBatches.of(result, BATCH_ROWS), plain))
                : Optional.empty();
    }

    @Override
    public boolean next() {
        for (row++; row >= rows; row = 0) {
            if (!batches.next()) {
                return false;
            }
            rows = batch.getRowCount();
            for (int column = 0; column < columns.length; column++) {
                columns[column].load(batch.getVector(column));
            }
        }
        return true;
    }

    @Override
    public void read(int column, ValueSink sink) throws IOException {
        columns[column].read(row, sink);
    }

    @Override
    public void close() throws IOException {
        batches.close();
    }
}
