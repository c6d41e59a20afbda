package dev.freshet.formats.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecompressorTest {
    private static final String TABLE = "columns: {n: int}";
    private static final byte[] CSV = IntStream.range(0, 5000)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining("\n", "n\n", "\n"))
            .getBytes(StandardCharsets.UTF_8);

    private static byte[] compress(String codec, byte[] content) throws IOException {
        if (codec.equals("zip")) {
            return buildZip(content, "data/", "data/a.csv", "__MACOSX/data/._a.csv");
        }
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(codec, compressed)) {
            out.write(content);
        }
        return compressed.toByteArray();
    }

    private static byte[] buildZip(byte[] content, String... names) throws IOException {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(archive)) {
            for (String name : names) {
                out.putNextEntry(new ZipEntry(name));
                out.write(name.endsWith("/") ? new byte[0] : content);
            }
        }
        return archive.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zstd", "bzip2", "xz", "zip"})
    void readsCodecAndFailsTruncatedFile(String codec) throws IOException {
        byte[] compressed = compress(codec, CSV);
        TestFeed.Result result = new TestFeed(TABLE)
                .addFile(compressed)
                .addFile(Arrays.copyOf(compressed, compressed.length - 30))
                .query("SELECT count(*), sum(n) FROM feed");
        assertThat(result.rows()).containsExactly("5000|12497500");
        assertThat(result.getError(1)).contains("truncated").doesNotContain("target");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zstd", "bzip2", "xz"})
    void readsConcatenatedStreams(String codec) throws IOException {
        byte[] both = ArrayUtils.addAll(compress(codec, CSV), compress(codec, "7\n".getBytes(StandardCharsets.UTF_8)));
        assertThat(new TestFeed(TABLE).addFile(both).load().rows()).hasSize(5001);
    }

    @Test
    void verifiesZipChecksum() throws IOException {
        byte[] archive = buildZip(CSV, "a.csv");
        int centralHeader = new String(archive, StandardCharsets.ISO_8859_1).lastIndexOf("PK\1\2");
        archive[centralHeader + 16] ^= 1;
        assertThat(new TestFeed(TABLE).addFile(archive).load().getError(0)).contains("corrupt");
    }

    @Test
    void limitsCompressionRatio() throws IOException {
        byte[] block = compress("zstd", new byte[16 << 20]);
        ByteArrayOutputStream bomb = new ByteArrayOutputStream();
        for (int i = 0; i < 20; i++) {
            bomb.write(block);
        }
        assertThat(new TestFeed(TABLE).addFile(bomb.toByteArray()).load().getError(0))
                .contains("500 times");
    }

    @Test
    void namesOtherFormats() throws IOException {
        byte[] tar = new byte[1024];
        System.arraycopy("ustar".getBytes(StandardCharsets.US_ASCII), 0, tar, 257, 5);
        TestFeed.Result result = new TestFeed(TABLE)
                .addFile(buildZip(CSV, "[Content_Types].xml", "xl/workbook.xml"))
                .addFile(HexFormat.of().parseHex("d0cf11e0a1b11ae10000"))
                .addFile(buildZip(CSV, "a.csv", "b.csv"))
                .addFile(compress("gz", tar))
                .addFile("Obj\1\4\26avro.schema\0")
                .addFile("ORC,n\nBZh,1\n")
                .load();
        assertThat(List.of(0, 1))
                .allSatisfy(id ->
                        assertThat(result.getError(id)).contains("spreadsheet").doesNotContain("encoding"));
        assertThat(result.getError(2)).contains("2 files", "'b.csv'");
        assertThat(result.getError(3)).contains("tar archive");
        assertThat(result.getError(4)).contains("Avro");
        assertThat(result.rows()).containsExactly("1");
    }
}
