package dev.freshet.analyzer.parse;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.charset.StandardCharsets;
import java.util.OptionalInt;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * SQL, with its tokens and with errors at positions in it.
 *
 * @param isGenerated whether a rewrite produced it, so that its positions would mean nothing to the user
 */
public record SqlText(String text, boolean isGenerated) {
    private static final Pattern TOKEN = Pattern.compile("""
            --[^\\n\\r]*+ | /\\*.*?\\*/
            | [eE]'(?:[^'\\\\]++|\\\\.|'')*+' | '[^']*+' | "[^"]*+"
            | \\$((?:[A-Za-z_]\\w*+)?)\\$.*?(?:\\$\\1\\$|\\z)
            | \\w[\\w$]*+ | \\S
            """, Pattern.COMMENTS | Pattern.DOTALL);

    public SqlText(String text) {
        this(text, false);
    }

    /** The tokens without the comments. */
    public Stream<MatchResult> streamCodeTokens() {
        return streamTokens()
                .filter(token ->
                        !token.group().startsWith("--") && !token.group().startsWith("/*"));
    }

    /** Words, quoted strings, comments and single symbols, in order. */
    public Stream<MatchResult> streamTokens() {
        return TOKEN.matcher(text).results();
    }

    /** The text with each statement-ending semicolon replaced by a space, so that all offsets are unchanged. */
    public String withoutSemicolons() {
        StringBuilder blanked = new StringBuilder(text);
        streamTokens()
                .filter(token -> token.group().equals(";"))
                .forEach(token -> blanked.setCharAt(token.start(), ' '));
        return blanked.toString();
    }

    /** The index of the character that starts at an offset in bytes. */
    public int toCharIndex(int offset) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return new String(bytes, 0, Math.max(0, Math.min(offset, bytes.length)), StandardCharsets.UTF_8).length();
    }

    /** An error whose message ends with the line and column of an offset in bytes, if there is one. */
    public FreshetException createError(ErrorCode code, String message, OptionalInt offset) {
        if (offset.isEmpty() || isGenerated) {
            return new FreshetException(code, message);
        }
        String before = text.substring(0, toCharIndex(offset.getAsInt()));
        long line = before.chars().filter(letter -> letter == '\n').count() + 1;
        int column = before.codePointCount(before.lastIndexOf('\n') + 1, before.length()) + 1;
        return new FreshetException(code, message + " (line " + line + ", column " + column + ")");
    }
}
