package dev.freshet.formats.parser;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The path of a nested value: a plain name, or an expression such as {@code $."Task Info".Hosts[0]}. */
public record KeyPath(List<String> steps) {
    private static final Pattern STEP =
            Pattern.compile("\\G(?:\\.\"([^\"]*)\"|\\.([^.\\[\"*]+)|\\[(\\d+)]|\\['([^']*)']|\\[\"([^\"]*)\"])");

    public static KeyPath parse(String text) {
        if (text.equals("$")) {
            return new KeyPath(List.of());
        }
        if (!text.startsWith("$.") && !text.startsWith("$[")) {
            return new KeyPath(List.of(text));
        }
        List<String> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text).region(1, text.length());
        int end = 1;
        while (step.find()) {
            IntStream.rangeClosed(1, step.groupCount())
                    .mapToObj(step::group)
                    .filter(Objects::nonNull)
                    .forEach(steps::add);
            end = step.end();
        }
        if (end < text.length()) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    "'" + text + "' is not a path to one value, such as $.request.\"User Agent\" or $.hosts[0].");
        }
        return new KeyPath(steps);
    }

    public static List<KeyPath> of(FeedColumn column) {
        return ColumnMatcher.getSourceNames(column).stream().map(KeyPath::parse).toList();
    }

    /** Returns the first step, which is absent in the path of the whole record. */
    public Optional<String> getFirstKey() {
        return steps.stream().findFirst();
    }

    /** Returns the path relative to the value of the first step. */
    public KeyPath withoutFirstKey() {
        return new KeyPath(steps.subList(1, steps.size()));
    }

    /** Returns the pointer of RFC 6901. */
    public String toPointer() {
        return steps.stream()
                .map(step -> "/" + step.replace("~", "~0").replace("/", "~1"))
                .collect(Collectors.joining());
    }

    /** Advances from the start of a document to the value at this path. Returns its first token, or NOT_AVAILABLE if there is none. */
    JsonToken seek(JsonParser parser) throws IOException {
        for (String step : steps) {
            if (!parser.currentToken().isStructStart() || !seekChild(parser, step)) {
                return JsonToken.NOT_AVAILABLE;
            }
        }
        return parser.currentToken();
    }

    /** Returns the path in the syntax of definitions. */
    @Override
    public String toString() {
        return steps.stream()
                .map(step -> step.matches("\\w+") ? "." + step : ".\"" + step + "\"")
                .collect(Collectors.joining("", "$", ""));
    }

    private static boolean seekChild(JsonParser parser, String step) throws IOException {
        for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
            boolean isField = parser.hasToken(JsonToken.FIELD_NAME);
            String name = isField ? parser.currentName() : Integer.toString(index);
            if (isField) {
                parser.nextToken();
            }
            if (name.equalsIgnoreCase(step)) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }
}
