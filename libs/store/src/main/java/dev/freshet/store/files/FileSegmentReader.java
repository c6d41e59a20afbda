package dev.freshet.store.files;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** Searches one segment in place; see {@link FileSegmentFormat}. Thread-safe. */
final class FileSegmentReader {
    private record DecodedBlock(int block, List<FileRecord> records) {}

    private final ByteBuffer bytes;
    private final int recordCount;
    private final int keyCount;
    private final int keysOffset;
    private final int blockOffsetsOffset;

    /** Files that were loaded together are usually looked up together. */
    private volatile DecodedBlock lastBlock = new DecodedBlock(-1, List.of());

    /** Throws {@code damaged_data} unless {@code bytes} have the checksum of {@code segment}. */
    FileSegmentReader(DataObject segment, ByteBuffer bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.duplicate());
        if (checksum.getValue() != segment.checksum() || bytes.getInt(0) != FileSegmentFormat.MAGIC) {
            throw new FreshetException(
                    ErrorCode.DAMAGED_DATA,
                    "The file record segment '" + segment.key() + "' does not match its checksum.");
        }
        this.bytes = bytes;
        this.recordCount = bytes.getInt(Integer.BYTES);
        this.keyCount = bytes.getInt(2 * Integer.BYTES);
        this.keysOffset = FileSegmentFormat.HEADER_BYTES + recordCount * Long.BYTES;
        this.blockOffsetsOffset = keysOffset + keyCount * FileSegmentFormat.KEY_ENTRY_BYTES;
    }

    /** The index of the record with {@code fileNumber}, or -1. */
    int findIndex(long fileNumber) {
        int index = findLowerBound(FileSegmentFormat.HEADER_BYTES, Long.BYTES, recordCount, fileNumber);
        return index < recordCount && getFileNumber(index) == fileNumber ? index : -1;
    }

    /** The indexes of the records that have a key with {@code hash}. */
    List<Integer> findIndexes(long hash) {
        List<Integer> indexes = new ArrayList<>();
        for (int entry = findLowerBound(keysOffset, FileSegmentFormat.KEY_ENTRY_BYTES, keyCount, hash);
                entry < keyCount;
                entry++) {
            int offset = keysOffset + entry * FileSegmentFormat.KEY_ENTRY_BYTES;
            if (bytes.getLong(offset) != hash) {
                break;
            }
            indexes.add(bytes.getInt(offset + Long.BYTES));
        }
        return indexes;
    }

    long getFileNumber(int index) {
        return bytes.getLong(FileSegmentFormat.HEADER_BYTES + index * Long.BYTES);
    }

    FileRecord readRecord(int index) {
        return readBlock(index / FileSegmentFormat.BLOCK_RECORD_COUNT)
                .get(index % FileSegmentFormat.BLOCK_RECORD_COUNT);
    }

    /** Iterates from the highest id to the lowest, and decodes one block at a time. */
    Iterator<FileRecord> iterateRecords() {
        Iterator<Integer> blocks = IntStream.iterate(
                        (recordCount - 1) / FileSegmentFormat.BLOCK_RECORD_COUNT,
                        block -> block >= 0,
                        block -> block - 1)
                .iterator();
        return Iterators.concat(Iterators.transform(
                blocks, block -> Lists.reverse(readBlock(block)).iterator()));
    }

    private List<FileRecord> readBlock(int block) {
        DecodedBlock last = lastBlock;
        if (last.block() != block) {
            int start = bytes.getInt(blockOffsetsOffset + block * Integer.BYTES);
            byte[] encoded = new byte[bytes.getInt(blockOffsetsOffset + (block + 1) * Integer.BYTES) - start];
            bytes.get(start, encoded);
            last = new DecodedBlock(block, FileSegmentFormat.decodeBlock(encoded));
            lastBlock = last;
        }
        return last.records();
    }

    /** The first of {@code count} sorted entries whose leading long is at least {@code value}. */
    private int findLowerBound(int offset, int entryBytes, int count, long value) {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (bytes.getLong(offset + middle * entryBytes) < value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
