package dev.freshet.service.http;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.google.common.base.Throwables;
import dev.freshet.model.error.SpellingSuggestions;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Describes an invalid request body in JSON terms, where Jackson's message would name Java classes. */
final class JsonErrorMessages {
    private JsonErrorMessages() {}

    static String describeError(JsonProcessingException error) {
        Throwable root = Throwables.getRootCause(error);
        if (root instanceof StreamConstraintsException) {
            return "The body is nested too deeply, or holds a value that is too long.";
        }
        if (error instanceof UnrecognizedPropertyException unknown) {
            List<String> known = Stream.ofNullable(unknown.getKnownPropertyIds())
                    .flatMap(Collection::stream)
                    .map(String::valueOf)
                    .toList();
            return "The key '" + formatPath(unknown) + "' is not known."
                    + SpellingSuggestions.formatSuggestion(unknown.getPropertyName(), known);
        }
        if (error instanceof JsonMappingException mapping && !(root instanceof StreamReadException)) {
            String subject = mapping.getPath().isEmpty() ? "The body" : "'" + formatPath(mapping) + "'";
            return mapping instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null
                    ? subject + " must be " + describeType(mismatch.getTargetType()) + "."
                    : subject + " is not valid.";
        }
        JsonLocation location = error.getLocation();
        return "The body is not valid JSON"
                + (location == null
                        ? "."
                        : ", at line " + location.getLineNr() + ", column " + location.getColumnNr() + ".");
    }

    private static String formatPath(JsonMappingException error) {
        return error.getPath().stream()
                .map(step -> step.getFieldName() == null ? Integer.toString(step.getIndex()) : step.getFieldName())
                .collect(Collectors.joining("."));
    }

    private static String describeType(Class<?> target) {
        Class<?> type = target.isPrimitive() ? ClassUtil.wrapperType(target) : target;
        if (type.isEnum()) {
            return Stream.of(type.getEnumConstants())
                    .map(value -> value.toString().toLowerCase(Locale.ROOT))
                    .collect(Collectors.joining(", ", "one of ", ""));
        }
        return Map.of(
                        String.class, "text",
                        Number.class, "a number",
                        Boolean.class, "true or false",
                        Instant.class, "a time such as 2025-01-31T09:00:00Z",
                        Collection.class, "a list")
                .entrySet()
                .stream()
                .filter(entry -> entry.getKey().isAssignableFrom(type))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("a JSON object");
    }
}
