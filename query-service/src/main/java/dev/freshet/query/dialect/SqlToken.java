package dev.freshet.query.dialect;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A token of SQL text with the whitespace and comments before it. Its text can be replaced. Not thread-safe. */
public final class SqlToken {
    private static final Pattern TOKEN = Pattern.compile("""
        ((?: \\s++ | --[^\\n\\r]*+ | /\\*.*?(?:\\*/|\\z) )*+)
        ( [eE]'(?:[^'\\\\]++|\\\\.|'')*+' | '(?:[^']++|'')*+' | "(?:[^"]++|"")*+"
        | \\$((?:[A-Za-z_]\\w*+)?)\\$.*?(?:\\$\\3\\$|\\z)
        | \\$\\d++ | [\\w\\P{ASCII}][\\w$\\P{ASCII}]*+ | :: | \\S | \\z )
        """, Pattern.COMMENTS | Pattern.DOTALL);

    private final String separator;
    private final String source;
    private String text;

    private SqlToken(String separator, String source) {
        this.separator = separator;
        this.source = source;
        this.text = source;
    }

    public static List<SqlToken> tokenize(String sql) {
        return TOKEN.matcher(sql)
                .results()
                .filter(match -> !match.group(2).isEmpty())
                .map(match -> new SqlToken(match.group(1), match.group(2)))
                .toList();
    }

    /** Returns the text of {@code tokens} with their replacements. Whitespace after the last token is not included. */
    public static String join(List<SqlToken> tokens) {
        return tokens.stream().map(token -> token.separator + token.text).collect(Collectors.joining());
    }

    /** Returns an empty token if {@code index} is out of range. */
    public static SqlToken getAt(List<SqlToken> tokens, int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : new SqlToken("", "");
    }

    /** Returns the index of the parenthesis that matches the one at {@code index}, or -1. */
    public static int findMatchingParenthesis(List<SqlToken> tokens, int index) {
        int step = getAt(tokens, index).is("(") ? 1 : -1;
        int depth = 0;
        for (int i = index; i >= 0 && i < tokens.size(); i += step) {
            depth += tokens.get(i).is("(") ? 1 : tokens.get(i).is(")") ? -1 : 0;
            if (depth == 0) {
                return i;
            }
        }
        return -1;
    }

    /** Replaces each {@code $N} for which {@code types} gives an engine type by a cast to that type. */
    public static String castParameters(String sql, IntFunction<Optional<String>> types) {
        List<SqlToken> tokens = tokenize(sql);
        for (SqlToken token : tokens) {
            token.getParameterNumber()
                    .ifPresent(number -> types.apply(number)
                            .ifPresent(type -> token.setText("CAST(" + token.source + " AS " + type + ")")));
        }
        return join(tokens);
    }

    /** Whether the original text is the keyword or symbol {@code expected}, in any letter case. */
    public boolean is(String expected) {
        return source.equalsIgnoreCase(expected);
    }

    public boolean isIdentifier() {
        return isQuotedIdentifier()
                || (!source.isEmpty()
                        && !isString()
                        && Character.isUnicodeIdentifierPart(source.charAt(0))
                        && !Character.isDigit(source.charAt(0)));
    }

    public boolean isQuotedIdentifier() {
        return source.length() > 1 && source.charAt(0) == '"';
    }

    public boolean isString() {
        return source.length() > 1 && source.endsWith("'");
    }

    /** Returns the content of a string or quoted identifier, and any other token in lower case. */
    public String getValue() {
        if (!isString() && !isQuotedIdentifier()) {
            return source.toLowerCase(Locale.ROOT);
        }
        String quote = source.substring(source.length() - 1);
        int start = source.indexOf(quote) + 1;
        return source.substring(start, Math.max(start, source.length() - 1)).replace(quote + quote, quote);
    }

    public OptionalInt getParameterNumber() {
        return source.startsWith("$") && source.matches("\\$\\d{1,9}")
                ? OptionalInt.of(Integer.parseInt(source.substring(1)))
                : OptionalInt.empty();
    }

    public String getText() {
        return text;
    }

    void setText(String replacement) {
        text = replacement;
    }

    /** Replaces the token by spaces, so that error positions after it do not change. */
    void erase() {
        text = " ".repeat(text.length());
    }
}
