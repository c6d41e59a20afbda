package dev.freshet.formats.parser;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZUtils;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;
import org.apache.commons.io.input.ChecksumInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Opens a file that may be compressed with gzip, zstd, bzip2, xz or zip. The content decides, not the name. */
public final class Decompressor {
    private static final int MAGIC_BYTES = 10;
    private static final int MAX_XZ_MEMORY_KIB = 256 << 10;
    private static final Pattern BZIP2_MAGIC = Pattern.compile("BZh[1-9](1AY&SY|\u0017rE8P\u0090)");
    private static final Pattern HIDDEN_ZIP_ENTRY = Pattern.compile("__MACOSX/.*|(.*/)?\\.[^/]*");
    private static final Set<String> OFFICE_ZIP_ENTRIES = Set.of("[Content_Types].xml", "META-INF/manifest.xml");

    private enum Codec {
        NONE,
        GZIP,
        ZSTD,
        BZIP2,
        XZ,
        ZIP
    }

    private Decompressor() {}

    public static boolean isCompressed(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return detectCodec(in.readNBytes(MAGIC_BYTES)) != Codec.NONE;
        }
    }

    /** Returns the decompressed bytes. The stream verifies checksums, and throws {@link BadFileException} past a size limit. */
    public static InputStream open(Path file) throws IOException {
        InputStream raw = new BufferedInputStream(Files.newInputStream(file));
        try {
            raw.mark(MAGIC_BYTES);
            Codec codec = detectCodec(raw.readNBytes(MAGIC_BYTES));
            raw.reset();
            return switch (codec) {
                case NONE -> raw;
                case GZIP ->
                    limitSize(
                            GzipCompressorInputStream.builder()
                                    .setInputStream(raw)
                                    .setDecompressConcatenated(true)
                                    .get(),
                            file,
                            raw);
                case ZSTD -> limitSize(new ZstdCompressorInputStream(raw), file, raw);
                case BZIP2 -> limitSize(new BZip2CompressorInputStream(raw, true), file, raw);
                case XZ ->
                    limitSize(
                            XZCompressorInputStream.builder()
                                    .setInputStream(raw)
                                    .setDecompressConcatenated(true)
                                    .setMemoryLimitKiB(MAX_XZ_MEMORY_KIB)
                                    .get(),
                            file,
                            raw);
                case ZIP -> {
                    raw.close();
                    yield openZipEntry(file);
                }
            };
        } catch (IOException | RuntimeException e) {
            raw.close();
            throw e;
        }
    }

    private static Codec detectCodec(byte[] magic) {
        if (GzipCompressorInputStream.matches(magic, magic.length)) {
            return Codec.GZIP;
        }
        if (ZstdUtils.matches(magic, magic.length)) {
            return Codec.ZSTD;
        }
        if (XZUtils.matches(magic, magic.length)) {
            return Codec.XZ;
        }
        if (ZipArchiveInputStream.matches(magic, magic.length)) {
            return Codec.ZIP;
        }
        // The library tests only the first three letters, with which a text may begin.
        return BZIP2_MAGIC
                        .matcher(new String(magic, StandardCharsets.ISO_8859_1))
                        .matches()
                ? Codec.BZIP2
                : Codec.NONE;
    }

    private static InputStream openZipEntry(Path file) throws IOException {
        ZipFile archive = ZipFile.builder().setPath(file).get();
        try {
            List<ZipArchiveEntry> entries = Collections.list(archive.getEntries());
            if (entries.stream().map(ZipArchiveEntry::getName).anyMatch(OFFICE_ZIP_ENTRIES::contains)) {
                throw new BadFileException(
                        "The file is a spreadsheet or another office document (xlsx, ods). Export it as CSV, or register a converter as the table's `extract` program.");
            }
            entries.removeIf(entry -> entry.isDirectory()
                    || HIDDEN_ZIP_ENTRY.matcher(entry.getName()).matches());
            if (entries.size() != 1) {
                throw new BadFileException("The zip archive holds " + entries.size()
                        + " files, and must hold exactly one. Land its files separately: "
                        + ColumnMatcher.formatNames(
                                entries.stream().map(ZipArchiveEntry::getName).toList()));
            }
            ZipArchiveEntry entry = entries.get(0);
            if (!archive.canReadEntryData(entry)) {
                throw new BadFileException("The zip entry '" + entry.getName()
                        + "' is encrypted or has an unsupported compression method.");
            }
            InputStream verified = ChecksumInputStream.builder()
                    .setInputStream(archive.getInputStream(entry))
                    .setChecksum(new CRC32())
                    .setExpectedChecksumValue(entry.getCrc())
                    .setCountThreshold(-1)
                    .get();
            return limitSize(verified, file, archive);
        } catch (IOException | RuntimeException e) {
            archive.close();
            throw e;
        }
    }

    private static InputStream limitSize(InputStream decompressed, Path file, Closeable source) throws IOException {
        long compressedBytes = Files.size(file);
        return new ProxyInputStream(decompressed) {
            private long decompressedBytes;

            @Override
            protected void afterRead(int count) {
                decompressedBytes += Math.max(0, count);
                FileLimits.checkDecompressedSize(decompressedBytes, compressedBytes);
            }

            @Override
            public void close() throws IOException {
                try (source) {
                    super.close();
                }
            }
        };
    }
}
