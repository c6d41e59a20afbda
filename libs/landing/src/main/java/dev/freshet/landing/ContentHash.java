package dev.freshet.landing;

import dev.freshet.model.directory.FileRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;

/**
 * Identifies the first {@code bytes} bytes of a file. {@code hash} is their CRC-32 followed by their CRC-32C, which the
 * processor computes at the speed of memory; two different contents of one length collide with a probability of 2^-64.
 */
public record ContentHash(String hash, long bytes) {
    public static final ContentHash EMPTY = of(0, 0, 0);

    private static final int BUFFER_BYTES = 1 << 16;
    private static final int CRC32_POLYNOMIAL = 0xEDB88320;
    private static final int CRC32C_POLYNOMIAL = 0x82F63B78;

    /** The content that was last loaded from {@code file}. */
    public static ContentHash of(FileRecord file) {
        return new ContentHash(file.contentHash(), file.bytes());
    }

    public static ContentHash of(byte[] buffer, int length) {
        CRC32 crc32 = new CRC32();
        CRC32C crc32c = new CRC32C();
        crc32.update(buffer, 0, length);
        crc32c.update(buffer, 0, length);
        return of((int) crc32.getValue(), (int) crc32c.getValue(), length);
    }

    /** Hashes the bytes of {@code file} from offset {@code start} up to {@code end}, or up to its end if it is shorter. */
    public static ContentHash read(Path file, long start, long end) throws IOException {
        CRC32 crc32 = new CRC32();
        CRC32C crc32c = new CRC32C();
        try (FileChannel channel = FileChannel.open(file)) {
            InputStream in = new CheckedInputStream(
                    new CheckedInputStream(Channels.newInputStream(channel.position(start)), crc32), crc32c);
            long count = IOUtils.copyLarge(in, OutputStream.nullOutputStream(), 0, end - start, new byte[BUFFER_BYTES]);
            return of((int) crc32.getValue(), (int) crc32c.getValue(), count);
        }
    }

    /** The hash of this content followed by {@code next}, without reading either. */
    public ContentHash concat(ContentHash next) {
        if (bytes == 0) {
            return next;
        }
        long first = HexFormat.fromHexDigitsToLong(hash);
        long second = HexFormat.fromHexDigitsToLong(next.hash);
        return of(
                shiftCrc((int) (first >>> 32), next.bytes, CRC32_POLYNOMIAL) ^ (int) (second >>> 32),
                shiftCrc((int) first, next.bytes, CRC32C_POLYNOMIAL) ^ (int) second,
                bytes + next.bytes);
    }

    private static ContentHash of(int crc32, int crc32c, long bytes) {
        return new ContentHash(
                HexFormat.of().toHexDigits(crc32) + HexFormat.of().toHexDigits(crc32c), bytes);
    }

    /** Returns {@code crc * x^(8 * byteCount)} modulo {@code polynomial}. Bit 31 is the coefficient of x^0. */
    private static int shiftCrc(int crc, long byteCount, int polynomial) {
        int result = crc;
        int power = 1 << (31 - Byte.SIZE);
        for (long remaining = byteCount; remaining != 0; remaining >>>= 1) {
            if ((remaining & 1) != 0) {
                result = multiplyPolynomials(result, power, polynomial);
            }
            power = multiplyPolynomials(power, power, polynomial);
        }
        return result;
    }

    private static int multiplyPolynomials(int left, int right, int polynomial) {
        int product = 0;
        int shifted = right;
        for (int bits = left; bits != 0; bits <<= 1) {
            product ^= bits < 0 ? shifted : 0;
            shifted = (shifted >>> 1) ^ ((shifted & 1) != 0 ? polynomial : 0);
        }
        return product;
    }
}
