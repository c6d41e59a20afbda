package dev.freshet.store.cache;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.freshet.model.directory.DataObject;
import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Copies the footer and some byte ranges of a stored Parquet object to their offsets in a sparse file. Not thread-safe. */
final class PartialDownload {
    /** A smaller object costs less in one request than in parts. */
    private static final long MIN_OBJECT_BYTES = 256 << 10;

    /** Enough for most footers. */
    private static final int TAIL_BYTES = 32 << 10;

    /** A Parquet file ends with its footer's length and a magic number, of 4 bytes each. */
    private static final int TRAILER_BYTES = 8;

    /** Ranges that are at most this far apart are read in one request. */
    private static final long MAX_GAP_BYTES = 8 << 10;

    /** Bounds the heap that one request uses. */
    private static final int MAX_REQUEST_BYTES = 4 << 20;

    private final ObjectStore store;
    private final DataObject object;
    private final RandomAccessFile file;

    private PartialDownload(ObjectStore store, DataObject object, RandomAccessFile file) {
        this.store = store;
        this.object = object;
        this.file = file;
    }

    /**
     * Returns false if the object is small or more than half of it is needed. The caller then downloads all of it, which its
     * checksum can verify.
     */
    static boolean tryDownload(
            ObjectStore store, DataObject object, Path path, Function<Path, List<Range<Long>>> selectRanges)
            throws IOException {
        if (object.bytes() < MIN_OBJECT_BYTES) {
            return false;
        }
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            PartialDownload download = new PartialDownload(store, object, file);
            download.copyFooter();
            List<Range<Long>> ranges = selectRanges.apply(path);
            if (ranges.stream()
                            .mapToLong(range -> range.upperEndpoint() - range.lowerEndpoint())
                            .sum()
                    > object.bytes() / 2) {
                return false;
            }
            RangeSet<Long> padded = TreeRangeSet.create();
            ranges.forEach(range ->
                    padded.add(Range.closedOpen(range.lowerEndpoint(), range.upperEndpoint() + MAX_GAP_BYTES)));
            for (Range<Long> range : padded.asRanges()) {
                download.copyRange(range.lowerEndpoint(), range.upperEndpoint() - MAX_GAP_BYTES);
            }
            return true;
        }
    }

    private void copyFooter() throws IOException {
        long tailOffset = object.bytes() - TAIL_BYTES;
        copyRange(tailOffset, object.bytes());
        byte[] trailer = new byte[TRAILER_BYTES];
        file.seek(object.bytes() - TRAILER_BYTES);
        file.readFully(trailer);
        copyRange(
                object.bytes()
                        - TRAILER_BYTES
                        - Integer.toUnsignedLong(ByteBuffer.wrap(trailer)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .getInt()),
                tailOffset);
    }

    private void copyRange(long start, long end) throws IOException {
        if (start < 0 || end > object.bytes()) {
            throw Checksums.createMismatchError(object);
        }
        for (long offset = start; offset < end; offset += MAX_REQUEST_BYTES) {
            file.seek(offset);
            file.write(store.readRange(object.key(), offset, (int) Math.min(MAX_REQUEST_BYTES, end - offset))
                    .orElseThrow(() -> Checksums.createMismatchError(object)));
        }
    }
}
