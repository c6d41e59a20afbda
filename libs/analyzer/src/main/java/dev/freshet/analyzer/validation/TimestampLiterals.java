package dev.freshet.analyzer.validation;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Rejects a literal with a UTC offset or a zone that the engine would read as TIMESTAMP, silently dropping the offset. */
public final class TimestampLiterals {
    private static final Pattern TIME_WITH_OFFSET = Pattern.compile(
            "\\d{4}-\\d\\d?-\\d\\d?[T ]+\\d\\d?:\\d\\d?(?::\\d\\d?(?:\\.\\d*+)?+)?+ *+(?![+-]00(?::?00)?+(?![\\d:])|(?i:Z|UTC|GMT)(?![\\w+-]))[+\\-A-Za-z]");
    private static final Set<String> TYPES_WITHOUT_ZONE =
            Set.of("TIMESTAMP", "TIMESTAMP_SEC", "TIMESTAMP_MS", "TIMESTAMP_NS");
    private static final ObjectMapper JSON = new ObjectMapper();

    private TimestampLiterals() {}

    /** A quick test on the text. If it is false, {@link #rejectDroppedOffsets} finds nothing. */
    public static boolean mayHaveOffset(String sql) {
        return TIME_WITH_OFFSET.matcher(sql).find();
    }

    /**
     * Throws {@code invalid_sql} for such a literal. The bound plan shows implicit casts too, such as that of a comparison
     * with a TIMESTAMP column.
     *
     * @param query a query that {@code session} can bind
     */
    public static void rejectDroppedOffsets(SqlSession session, String query) {
        if (!mayHaveOffset(query)) {
            return;
        }
        try {
            JsonNode plan = JSON.readTree(session.<String>queryOne(
                    "SELECT json_serialize_plan(" + Sql.quoteString(query) + ")::VARCHAR", row -> row.getString(1)));
            findLiteral(plan).ifPresent(literal -> {
                throw new FreshetException(
                        ErrorCode.INVALID_SQL,
                        "The literal '" + literal
                                + "' is read as TIMESTAMP, which would drop its offset. Write TIMESTAMPTZ '" + literal
                                + "', or give the time in UTC.");
            });
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<String> findLiteral(JsonNode node) {
        boolean isCast = node.path("type").asText().equals("OPERATOR_CAST")
                && TYPES_WITHOUT_ZONE.contains(node.at("/return_type/id").asText());
        String operand = isCast ? node.at("/children/0/value/value").asText() : "";
        return mayHaveOffset(operand)
                ? Optional.of(operand)
                : node.valueStream()
                        .flatMap(child -> findLiteral(child).stream())
                        .findFirst();
    }
}
