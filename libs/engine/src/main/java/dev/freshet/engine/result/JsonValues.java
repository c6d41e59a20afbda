package dev.freshet.engine.result;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes any value that a {@link ValueSink} receives as JSON, with all of its digits. */
public final class JsonValues {
    /** Parses everything that the engine accepts as JSON, and never closes an open bracket automatically. */
    public static final JsonFactory JSON = new JsonFactoryBuilder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT, StreamWriteFeature.AUTO_CLOSE_TARGET)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .build())
            .rootValueSeparator("")
            .build();

    /**
     * The engine accepts these literals in any letter case, and Jackson in one. The first alternative skips strings.
     */
    private static final Pattern NON_FINITE =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(?i)(-?nan)|(inf(?:inity)?)");

    private JsonValues() {}

    public static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value instanceof Double number) {
            json.writeNumber(number);
        } else if (value instanceof Float number) {
            json.writeNumber(number);
        } else if (value instanceof Number) {
            json.writeNumber(toText(value));
        } else if (value instanceof JsonText document) {
            copy(document.toString(), json);
        } else if (value instanceof List<?> elements) {
            json.writeStartArray();
            for (Object element : elements) {
                write(element, json);
            }
            json.writeEndArray();

        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(toText(entry.getKey()));
                write(entry.getValue(), json);
            }
            json.writeEndObject();
        } else {
            json.writeString(toText(value));
        }
    }

    /** The value as it reads in JSON, without the quotes of a string. */
    public static String formatValue(Object value) {
        try {
            return toText(Objects.requireNonNull(DriverValues.convert(value)));
        } catch (SQLException e) {
            throw new FreshetException(
                    ErrorCode.SQL_FAILED,
                    "Cannot format a value of " + value.getClass().getSimpleName() + " as text.",
                    e);
        }
    }

    /** As {@link #formatValue}, for a value that a {@link ValueSink} receives. */
    public static String toText(Object value) {
        if (value instanceof List || value instanceof Map) {
            Writer nested = new StringWriter();
            try (JsonGenerator json = JSON.createGenerator(nested)) {
                write(value, json);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return nested.toString();
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString();

        } else if (value instanceof Instant time) {
            return TimeText.of(time);
        } else if (value instanceof LocalDate date) {
            return TimeText.of(date);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof OffsetTime time) {
            return DateTimeFormatter.ISO_OFFSET_TIME.format(time);
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value.toString();
    }

    private static String normalizeNonFinite(String document) {
        String lower = document.toLowerCase(Locale.ROOT);
        if (!lower.contains("nan") && !lower.contains("inf")) {
            return document;
        }
        return NON_FINITE
                .matcher(document)
                .replaceAll(word -> word.group(1) != null ? "NaN" : word.group(2) != null ? "Infinity" : "$0");
    }

    private static void copy(String document, JsonGenerator json) throws IOException {
        try (JsonParser parser = JSON.createParser(normalizeNonFinite(document))) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (!token.isNumeric()) {
                    json.copyCurrentEvent(parser);
                } else if (parser.isNaN()) {
                    json.writeString(parser.getText());
                } else {
                    json.writeNumber(parser.getText());
                }
            }
        }
    }
}
