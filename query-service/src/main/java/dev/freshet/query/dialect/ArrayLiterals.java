package dev.freshet.query.dialect;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses PostgreSQL's text form of a one-dimensional array, such as <code>{1,"a b",NULL}</code>. */
public final class ArrayLiterals {
    private static final Pattern ELEMENT = Pattern.compile(
            "\\G\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s*+|([^,\"{}\\\\]++))(?:,(?!\\z)|\\z)", Pattern.DOTALL);

    private ArrayLiterals() {}

    /** Returns empty if {@code literal} is not such an array. */
    public static Optional<List<@Nullable String>> parse(String literal) {
        String text = literal.strip();
        if (!text.startsWith("{") || !text.endsWith("}")) {
            return Optional.empty();
        }
        String body = text.substring(1, text.length() - 1).strip();
        List<@Nullable String> elements = new ArrayList<>();
        Matcher element = ELEMENT.matcher(body);
        int end = 0;
        while (element.find()) {
            end = element.end();
            if (element.group(1) != null) {
                elements.add(element.group(1).replaceAll("(?s)\\\\(.)", "$1"));
            } else {
                String value = element.group(2).strip();
                elements.add(value.equalsIgnoreCase("null") ? null : value);
            }
        }
        return end == body.length() ? Optional.of(elements) : Optional.empty();
    }
}
