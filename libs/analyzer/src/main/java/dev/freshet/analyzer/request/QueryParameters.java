package dev.freshet.analyzer.request;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a request's JSON into the values of a query's parameters. */
public final class QueryParameters {
    private static final int MAX_DECIMAL_DIGITS = 38;
    private static final int DOUBLE_EXACT_DIGITS = 15;
    private static final Pattern WITH_OFFSET =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?[+-]\\d\\d(:\\d\\d)?");

    private QueryParameters() {}

    /**
     * The values in the order of the query's parameters. A value may be null.
     *
     * @param arguments a list for {@code ?} and {@code $1}, an object for {@code $name}, or a missing or null node
     */
    public static List<@Nullable Object> of(UserQuery query, JsonNode arguments) {
        if (arguments.isValueNode() && !arguments.isNull()) {
            throw createBadRequest("'params' must be a list or an object.");
        }
        List<JsonNode> ordered = query.parameterNames().isEmpty()
                ? orderByPosition(query, arguments)
                : orderByName(query.parameterNames(), arguments);
        List<@Nullable Object> values = new ArrayList<>();
        ordered.forEach(node -> values.add(node.isArray() ? toList(node) : toScalar(node)));
        return values;
    }

    /**
     * Rewrites timestamps with an offset in UTC, unless the parameter's type is VARCHAR, because the engine drops the
     * offset when it casts text to TIMESTAMP.
     *
     * @param types the parameter types; called only if a value has an offset
     */
    public static List<@Nullable Object> convertToUtc(List<@Nullable Object> values, Supplier<List<String>> types) {
        if (values.stream().noneMatch(QueryParameters::hasOffset)) {
            return values;
        }
        List<String> expected = types.get();
        List<@Nullable Object> rewritten = new ArrayList<>(values);
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) instanceof String text
                    && hasOffset(text)
                    && !expected.get(i).equals("VARCHAR")) {
                rewritten.set(i, toUtcText(text));
            }
        }
        return rewritten;
    }

    private static boolean hasOffset(@Nullable Object value) {
        return value instanceof String text && WITH_OFFSET.matcher(text).matches();
    }

    private static String toUtcText(String time) {
        try {
            return OffsetDateTime.parse(time.replace(' ', 'T')).toInstant().toString();
        } catch (DateTimeParseException e) {
            throw createBadRequest("The parameter '" + time + "' is not a valid time.");
        }
    }

    private static List<JsonNode> orderByPosition(UserQuery query, JsonNode arguments) {
        int expected = query.validated().getParameters().size();
        if (arguments.size() != expected || (expected > 0 && !arguments.isArray())) {
            throw createBadRequest("The SQL has " + expected + " parameters by position, so 'params' must be a list of "
                    + expected + " values.");
        }
        return arguments.valueStream().toList();
    }

    private static List<JsonNode> orderByName(List<String> names, JsonNode arguments) {
        Map<String, JsonNode> values = new HashMap<>();
        for (Map.Entry<String, JsonNode> entry : arguments.properties()) {
            String name = SqlIdentifiers.foldCase(entry.getKey());
            if (!names.contains(name)) {
                throw createBadRequest(
                        "The SQL has no parameter $" + name + "." + SpellingSuggestions.formatSuggestion(name, names));
            }
            values.put(name, entry.getValue());
        }
        return names.stream()
                .map(name -> Optional.ofNullable(values.get(name))
                        .orElseThrow(
                                () -> createBadRequest("'params' must be an object with a value for $" + name + ".")))
                .toList();
    }

    private static List<@Nullable Object> toList(JsonNode array) {
        List<JsonNode> present =
                array.valueStream().filter(node -> !node.isNull()).toList();
        if (present.stream().map(JsonNode::getNodeType).distinct().count() > 1) {
            throw createBadRequest("The values of a list parameter must be all numbers, all texts or all booleans.");
        }
        boolean allIntegers = present.stream().allMatch(node -> node.isIntegralNumber() && node.canConvertToLong());
        List<@Nullable Object> values = new ArrayList<>();
        array.forEach(
                node -> values.add(node.isNumber() && !allIntegers ? (Object) node.doubleValue() : toScalar(node)));
        return values;
    }

    private static @Nullable Object toScalar(JsonNode node) {
        if (node.isContainerNode()) {
            throw createBadRequest("A parameter is null, a boolean, a number, a text or a list of those.");
        } else if (node.isNumber()) {
            return node.isIntegralNumber() && node.canConvertToLong()
                    ? node.longValue()
                    : toNumber(node.decimalValue());
        }
        return node.isBoolean() ? (Object) node.booleanValue() : node.textValue();
    }

    /**
     * Returns an exact decimal, unless the digits are the shortest representation of a double: then returns that
     * double.
     */
    private static Object toNumber(BigDecimal exact) {
        double nearestDouble = exact.doubleValue();
        long wholeDigits = Math.max(0, (long) exact.precision() - exact.scale());
        if (wholeDigits + Math.max(0, exact.scale()) > MAX_DECIMAL_DIGITS) {
            return nearestDouble;
        }
        boolean writesDouble = exact.scale() > 0
                && exact.precision() > DOUBLE_EXACT_DIGITS
                && new BigDecimal(NumberOutput.toString(nearestDouble, true)).compareTo(exact) == 0;
        return writesDouble ? (Object) nearestDouble : exact.setScale(Math.max(0, exact.scale()));
    }

    private static FreshetException createBadRequest(String message) {
        return new FreshetException(ErrorCode.BAD_REQUEST, message);
    }
}
