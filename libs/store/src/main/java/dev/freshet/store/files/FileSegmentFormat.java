package dev.freshet.store.files;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.store.format.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The encoding of a segment: an immutable set of file records with an index. All integers are big-endian.
 *
 * <pre>
 * int32 magic, int32 recordCount, int32 keyCount
 * int64 fileNumber[recordCount]           ascending; the index of a record is its position here
 * (int64 keyHash, int32 index)[keyCount]  ascending by hash, as signed integers
 * int32 blockOffset[blockCount + 1]       from the start of the segment
 * block[blockCount]                       gzip of a JSON array of BLOCK_RECORD_COUNT records; the last has the rest
 * </pre>
 */
final class FileSegmentFormat {
    static final int MAGIC = 0x46524331;
    static final int HEADER_BYTES = 3 * Integer.BYTES;
    static final int KEY_ENTRY_BYTES = Long.BYTES + Integer.BYTES;
    static final int BLOCK_RECORD_COUNT = 32;

    private record KeyEntry(long hash, int index) {}

    private FileSegmentFormat() {}

    /** {@code records} are sorted by id. */
    static byte[] encode(List<FileRecord> records) {
        List<KeyEntry> keys = new ArrayList<>();
        for (int index = 0; index < records.size(); index++) {
            FileRecord record = records.get(index);
            for (FileKey key : FileKey.listKeys(record)) {
                keys.add(new KeyEntry(hashKey(key), index));
            }
            if (!record.isSuperseded()) {
                keys.add(new KeyEntry(hashSignature(record.path(), record.signature(), record.revision()), index));
            }
        }
        keys.sort(Comparator.comparingLong(KeyEntry::hash));
        List<byte[]> blocks = Lists.partition(records, BLOCK_RECORD_COUNT).stream()
                .map(FileSegmentFormat::encodeBlock)
                .toList();
        int offset = HEADER_BYTES
                + records.size() * Long.BYTES
                + keys.size() * KEY_ENTRY_BYTES
                + (blocks.size() + 1) * Integer.BYTES;
        ByteBuffer out = ByteBuffer.allocate(
                offset + blocks.stream().mapToInt(block -> block.length).sum());
        out.putInt(MAGIC).putInt(records.size()).putInt(keys.size());
        records.forEach(record -> out.putLong(FileIds.getFileNumber(record.id())));
        keys.forEach(key -> out.putLong(key.hash()).putInt(key.index()));
        out.putInt(offset);
        for (byte[] block : blocks) {
            offset += block.length;
            out.putInt(offset);
        }
        blocks.forEach(out::put);
        return out.array();
    }

    static List<FileRecord> decodeBlock(byte[] block) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(block))) {
            return List.of(Json.decode(in.readAllBytes(), FileRecord[].class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static long hashKey(FileKey key) {
        return hashText(key.kind().getCode() + ":" + key.value());
    }

    /** The key by which a listing finds that a file is unchanged, without decoding its record. */
    static long hashSignature(String path, String signature, long revision) {
        return hashText("signature:" + revision + ":" + signature + ":" + path);
    }

    private static long hashText(String text) {
        return Hashing.farmHashFingerprint64()
                .hashBytes(text.getBytes(StandardCharsets.UTF_8))
                .asLong();
    }

    private static byte[] encodeBlock(List<FileRecord> records) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(Json.encode(records));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
