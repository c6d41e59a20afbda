package dev.freshet.definitions.yaml;

import dev.freshet.analyzer.parse.SqlText;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A definition in a {@code .sql} file, split into its parts. Both keep the line numbers of the file.
 *
 * @param header the YAML of the leading comment that three dashes open and close; blank if there is none
 */
record SqlFile(String header, String query) {
    private static final Pattern HEADER =
            Pattern.compile("\\A(?:\\s|--[^\\n]*+)*+/\\*---(?!-)(.*?)---\\*/", Pattern.DOTALL);

    static SqlFile split(String text) {
        Matcher header = HEADER.matcher(text);
        if (!header.find()) {
            return new SqlFile("", text);
        }
        return new SqlFile(
                keepLineBreaks(text.substring(0, header.start(1))) + header.group(1),
                keepLineBreaks(header.group()) + text.substring(header.end()));
    }

    /** The line of a header that is misplaced or not closed, whose keys would be ignored as a comment. */
    OptionalInt findStrayHeaderLine() {
        return new SqlText(query)
                .streamTokens()
                .filter(token -> query.startsWith("/*---", token.start()) && !query.startsWith("/*----", token.start()))
                .mapToInt(token ->
                        keepLineBreaks(query.substring(0, token.start())).length() + 1)
                .findFirst();
    }

    private static String keepLineBreaks(String text) {
        return text.replaceAll("[^\\n]", "");
    }
}
