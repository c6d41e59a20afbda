package dev.freshet.formats.parser;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * A text file, which may be compressed.
 *
 * @param name its path in the landing area
 * @param encoding applies unless the file has a byte order mark; UTF-8 if empty
 */
public record TextFile(Path path, String name, Optional<String> encoding) {
    private static final int MAGIC_BYTES = 10;
    private static final Pattern COMPRESSED_NAME = Pattern.compile(".*\\.(gz|zst|bz2|xz|zip)");

    /** Returns up to {@code maxCount} lines, starting with the first that is not blank. */
    public List<Line> readHead(int maxCount) {
        try (TextBuffer buffer = open(0, Long.MAX_VALUE)) {
            return new LineReader(buffer, 0, false).peekLines(maxCount);
        }
    }

    /** Opens a range of the decompressed bytes, as UTF-8. */
    TextBuffer open(long startOffset, long endOffset) {
        InputStream decompressed = null;
        try {
            long fileBytes = Files.size(path);
            if (fileBytes < MAGIC_BYTES
                    && COMPRESSED_NAME.matcher(name).matches()
                    && !Decompressor.isCompressed(path)) {
                throw new EOFException();
            }
            decompressed = new BufferedInputStream(Decompressor.open(path), BinaryFormats.PREFIX_BYTES);
            decompressed.mark(BinaryFormats.PREFIX_BYTES);
            BinaryFormats.checkText(decompressed.readNBytes(BinaryFormats.PREFIX_BYTES));
            decompressed.reset();
            BOMInputStream content = BOMInputStream.builder()
                    .setInputStream(BoundedInputStream.builder()
                            .setInputStream(decompressed)
                            .setMaxCount(endOffset)
                            .get())
                    .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                    .get();
            ByteOrderMark mark = content.getBOM();
            int markBytes = mark == null ? 0 : mark.length();
            content.skipNBytes(startOffset - markBytes);
            Charset charset = mark == null ? toCharset(encoding) : Charset.forName(mark.getCharsetName());
            InputStream utf8 = charset.equals(StandardCharsets.UTF_8)
                    ? content
                    : ReaderInputStream.builder()
                            .setReader(new InputStreamReader(content, charset))
                            .setCharset(StandardCharsets.UTF_8)
                            .get();
            return new TextBuffer(utf8, charset, Math.max(startOffset, markBytes), fileBytes);
        } catch (IOException e) {
            IOUtils.closeQuietly(decompressed);
            throw BadFileException.from(e);
        } catch (RuntimeException e) {
            IOUtils.closeQuietly(decompressed);
            throw e;
        }
    }

    static Charset toCharset(Optional<String> encoding) {
        return Charset.forName(encoding.orElse("utf-8").replace("latin-1", "latin1"));
    }
}
