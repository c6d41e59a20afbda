package dev.freshet.definitions.yaml;

import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.time.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A YAML node with typed accessors. An accessor that fails reports the problem and returns empty, so that parsing
 * continues and finds the other problems.
 *
 * @param key the dot-separated path of the node
 */
record YamlValue(YamlDocument document, String key, int line, Node node) {
    private static final int MAX_LIST_LENGTH = 2_000;

    /** Reports a problem at this node. {@code message} follows the key's name. */
    <T> Optional<T> reject(String message) {
        document.reportProblem(line, (key.isEmpty() ? "The definition" : "`" + key + "`") + " " + message);
        return Optional.empty();
    }

    boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    boolean isScalar() {
        return node instanceof ScalarNode;
    }

    /** A scalar exactly as it is written, whatever type YAML would give it. */
    Optional<String> asLiteral() {
        return node instanceof ScalarNode scalar
                ? Optional.of(scalar.getValue())
                : reject("must be a single value; put text with { or [ in quotes.");
    }

    Optional<String> asText() {
        try {
            return asLiteral()
                    .flatMap(text -> isNull() || text.isBlank()
                            ? reject("needs a value.")
                            : Optional.of(document.expandMacros(key, text)));
        } catch (FreshetException e) {
            return reject("is not valid. " + e.getMessage());
        }
    }

    /** The result of {@code parser}, whose {@link FreshetException} is reported as a problem. */
    <T> Optional<T> parseWith(Function<String, T> parser) {
        try {
            return asText().map(parser);
        } catch (FreshetException e) {
            return reject("is not valid. " + e.getMessage());
        }
    }

    Optional<Duration> asDuration() {
        return parseWith(Durations::parse);
    }

    Optional<Duration> asPositiveDuration() {
        return asDuration()
                .flatMap(length -> length.isZero() ? reject("must be longer than 0s.") : Optional.of(length));
    }

    /** A duration that may have a minus sign. */
    Optional<Duration> asSignedDuration() {
        return parseWith(text ->
                text.startsWith("-") ? Durations.parse(text.substring(1)).negated() : Durations.parse(text));
    }

    Optional<Double> asNumber(Predicate<Double> allowed, String expected) {
        return asText().flatMap(text -> Optional.of(text)
                .filter(digits -> digits.matches("[-+]?(\\d{1,15}(\\.\\d*)?|\\.\\d+)([eE][-+]?\\d{1,2})?"))
                .map(Double::valueOf)
                .filter(allowed)
                .or(() -> reject("must be " + expected + ", not '" + text + "'.")));
    }

    Optional<Boolean> asBoolean() {
        return asOneOf(List.of("true", "false")).map(Boolean::valueOf);
    }

    /** One of an enum's constants, which users write in lower case. */
    <E extends Enum<E>> Optional<E> asEnum(Class<E> type) {
        List<String> names = Stream.of(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        return asOneOf(names).map(name -> type.getEnumConstants()[names.indexOf(name)]);
    }

    Optional<String> asOneOf(List<String> names) {
        return asText().flatMap(text -> Optional.of(text.toLowerCase(Locale.ROOT))
                .filter(names::contains)
                .or(() -> reject("must be one of " + String.join(", ", names) + ", not '" + text + "'."
                        + SpellingSuggestions.formatSuggestion(text, names))));
    }

    /** The items of a list. Any other node is treated as a list of one item. */
    <T> List<T> asList(Function<YamlValue, Optional<T>> reader) {
        List<Node> items = node instanceof SequenceNode sequence ? sequence.getValue() : List.of(node);
        if (items.size() > MAX_LIST_LENGTH) {
            reject("may have at most " + MAX_LIST_LENGTH + " items.");
            return List.of();
        }
        return items.stream()
                .map(item -> new YamlValue(document, key, YamlDocument.getLine(item.getStartMark()), item))
                .flatMap(item -> reader.apply(item).stream())
                .toList();
    }

    List<String> asTexts() {
        return asList(YamlValue::asText);
    }

    /** As {@link #asTexts}, and reports an empty list. */
    List<String> asNonEmptyTexts() {
        if (node instanceof SequenceNode sequence && sequence.getValue().isEmpty()) {
            reject("must not be empty.");
        }
        return asTexts();
    }
}
