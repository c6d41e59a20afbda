package dev.freshet.formats.staging;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * Writes a temporary Parquet file that is neither compressed nor dictionary-encoded, so that writing it and reading it
 * both amount to copying memory. An I/O error is unchecked, as it is not the fault of a feed file. Not thread-safe.
 */
final class StagingFileWriter implements AutoCloseable {
    /** A quarter of the engine's row group. It scans row groups in parallel. */
    static final int MAX_ROW_GROUP_ROWS = 30_720;

    private static final int MAX_ROW_GROUP_BYTES = 4 << 20;
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

    private final CountingOutputStream out;
    private final List<ColumnBuffer> columns = new ArrayList<>();
    private final List<RowGroup> rowGroups = new ArrayList<>();
    private int rowIndex;
    private long bufferedBytes;

    StagingFileWriter(Path file) {
        try {
            out = new CountingOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
            out.write(MAGIC);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Columns must be added before the first row. */
    ColumnBuffer addColumn(SchemaElement schema) {
        ColumnBuffer column = new ColumnBuffer(schema);
        columns.add(column);
        return column;
    }

    ColumnBuffer addLongColumn(String name) {
        return addColumn(new SchemaElement(name).setType(Type.INT64));
    }

    ColumnBuffer addTextColumn(String name) {
        return addColumn(new SchemaElement(name).setType(Type.BYTE_ARRAY).setConverted_type(ConvertedType.UTF8));
    }

    /** Returns the index at which the current row's values are set. */
    int getRowIndex() {
        return rowIndex;
    }

    void endRow(int approximateBytes) {
        bufferedBytes += approximateBytes;
        if (++rowIndex == MAX_ROW_GROUP_ROWS || bufferedBytes > MAX_ROW_GROUP_BYTES) {
            writeRowGroup();
        }
    }

    @Override
    public void close() {
        try (out) {
            if (rowIndex > 0) {
                writeRowGroup();
            }
            List<SchemaElement> schema =
                    new ArrayList<>(List.of(new SchemaElement("staged").setNum_children(columns.size())));
            columns.forEach(column -> schema.add(column.getSchema()));
            long footerOffset = out.getByteCount();
            Util.writeFileMetaData(
                    new FileMetaData(
                            1,
                            schema,
                            rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum(),
                            rowGroups),
                    out);
            out.write(ByteBuffer.allocate(Integer.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt((int) (out.getByteCount() - footerOffset))
                    .array());
            out.write(MAGIC);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void writeRowGroup() {
        long startOffset = out.getByteCount();
        List<ColumnChunk> chunks = new ArrayList<>();
        try {
            for (ColumnBuffer column : columns) {
                chunks.add(writeColumnChunk(column));
                column.clear();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        rowGroups.add(new RowGroup(chunks, out.getByteCount() - startOffset, rowIndex));
        rowIndex = 0;
        bufferedBytes = 0;
    }

    private ColumnChunk writeColumnChunk(ColumnBuffer column) throws IOException {
        long offset = out.getByteCount();
        ByteBuffer levels = column.encodeLevels(rowIndex);
        ByteBuffer values = column.getValues();
        int pageBytes = levels.limit() + values.limit();
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        Util.writePageHeader(
                new PageHeader(PageType.DATA_PAGE, pageBytes, pageBytes)
                        .setData_page_header(new DataPageHeader(rowIndex, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
                header);
        header.writeTo(out);
        out.write(levels.array(), levels.arrayOffset(), levels.limit());
        out.write(values.array(), values.arrayOffset(), values.limit());
        long chunkBytes = out.getByteCount() - offset;
        SchemaElement schema = column.getSchema();
        return new ColumnChunk(offset)
                .setMeta_data(new ColumnMetaData(
                        schema.getType(),
                        List.of(Encoding.PLAIN, Encoding.RLE),
                        List.of(schema.getName()),
                        CompressionCodec.UNCOMPRESSED,
                        rowIndex,
                        chunkBytes,
                        chunkBytes,
                        offset));
    }
}
