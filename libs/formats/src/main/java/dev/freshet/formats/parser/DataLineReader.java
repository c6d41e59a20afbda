package dev.freshet.formats.parser;

import com.google.re2j.Pattern;
import dev.freshet.model.definition.Feed;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Applies {@code csv.skip}, {@code csv.comment} and {@code csv.footer} to the lines of a text. */
final class DataLineReader implements AutoCloseable {
    private static final String AFTER_FOOTER = "footer";

    /** The literal text after a leading ^, unless an alternative or a quantifier makes it optional. */
    private static final java.util.regex.Pattern LITERAL_PREFIX =
            java.util.regex.Pattern.compile("\\^([\\w #=:,;-]+)(?![?*{])[^|]*");

    private final TextBuffer buffer;
    private final LineReader lines;
    private final byte[] commentPrefix;
    private final @Nullable Pattern footer;

    /** Every footer starts with these bytes, which spares most lines the regular expression. */
    private final byte[] footerPrefix;

    private long lastSkippedLine;
    private boolean afterFooter;

    DataLineReader(Feed.CsvOptions options, TextBuffer buffer, LineReader lines, String parserState) {
        this.buffer = buffer;
        this.lines = lines;
        this.commentPrefix = options.comment().orElse("").getBytes(StandardCharsets.UTF_8);
        this.footer = options.footer().map(Pattern::compile).orElse(null);
        this.footerPrefix = options.footer()
                .map(LITERAL_PREFIX::matcher)
                .filter(java.util.regex.Matcher::matches)
                .map(match -> match.group(1))
                .orElse("")
                .getBytes(StandardCharsets.UTF_8);
        this.lastSkippedLine = options.skip().orElse(0);
        this.afterFooter = parserState.equals(AFTER_FOOTER);
    }

    LineReader getLines() {
        return lines;
    }

    void skipThrough(long lineNumber) {
        lastSkippedLine = Math.max(lastSkippedLine, lineNumber);
    }

    /** Advances to the next line that is not skipped, blank or in the footer. It may be a comment, and may have an error. */
    boolean next() {
        while (lines.next()) {
            if (afterFooter || lines.getNumber() <= lastSkippedLine) {
                continue;
            }
            if (lines.getError() != null) {
                return true;
            }
            afterFooter = isFooter();
            if (!afterFooter && !lines.isBlank()) {
                return true;
            }
        }
        return false;
    }

    boolean isComment() {
        return commentPrefix.length > 0 && startsWith(commentPrefix);
    }

    boolean startsWith(byte[] prefix) {
        return lines.getError() == null
                ? ByteScanner.startsWith(lines.getBytes(), lines.getStart(), lines.getEnd(), prefix)
                : lines.getText().startsWith(new String(prefix, StandardCharsets.UTF_8));
    }

    ResumePoint getResumePoint(String parserState) {
        return lines.getResumePoint(afterFooter ? AFTER_FOOTER : parserState);
    }

    @Override
    public void close() {
        buffer.close();
    }

    boolean isFooter(String line) {
        return footer != null && footer.matcher(line).find();
    }

    private boolean isFooter() {
        return footer != null && (footerPrefix.length == 0 || startsWith(footerPrefix)) && isFooter(lines.getText());
    }
}
