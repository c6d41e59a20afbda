package dev.freshet.quality.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.definitions.yaml.CheckParser;
import dev.freshet.model.definition.Check;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.quality.analysis.AnalysisService;
import dev.freshet.quality.analysis.AnalysisTarget;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Validates the fields that quality requests have in common. */
final class RequestFields {
    private RequestFields() {}

    static <T> T requireField(String field, @Nullable T value) {
        if (value == null) {
            throw createBadRequest("The request needs `" + field + "`.");
        }
        return value;
    }

    static AnalysisTarget parseTarget(
            @Nullable String table, @Nullable Instant from, @Nullable Instant to, @Nullable Boolean held) {
        TimeRange range = TimeRanges.between(
                        Times.clamp(Objects.requireNonNullElse(from, Times.BEGINNING)),
                        Times.clamp(Objects.requireNonNullElse(to, Times.END)))
                .findSpan()
                .orElseThrow(() -> createBadRequest("`from` must be before `to`."));
        return new AnalysisTarget(requireField("table", table), range, Boolean.TRUE.equals(held));
    }

    /** {@code check} is the name of a declared check, or a check in the syntax of a definition. */
    static Check parseCheck(AnalysisService analysisService, AnalysisTarget target, @Nullable JsonNode check) {
        JsonNode given = requireField("check", check == null || check.isNull() ? null : check);
        if (given.isTextual() && !given.asText().stripLeading().startsWith("{")) {
            return analysisService.findDeclaredCheck(target.table(), given.asText());
        }
        return CheckParser.parse("check", given.isTextual() ? given.asText() : given.toString());
    }

    static double parseRatio(String field, @Nullable Double value, double defaultValue) {
        double ratio = Objects.requireNonNullElse(value, defaultValue);
        if (!(ratio >= 0 && ratio <= 1)) {
            throw createBadRequest("`" + field + "` must be from 0 to 1.");
        }
        return ratio;
    }

    static double parseProbability(String field, @Nullable Double value, double defaultValue) {
        double probability = Objects.requireNonNullElse(value, defaultValue);
        if (!(probability > 0 && probability < 1)) {
            throw createBadRequest("`" + field + "` must be above 0 and below 1.");
        }
        return probability;
    }

    static int parseLimit(@Nullable Integer value, int defaultValue, int maxValue) {
        int limit = Objects.requireNonNullElse(value, defaultValue);
        if (limit < 1 || limit > maxValue) {
            throw createBadRequest("`limit` must be from 1 to " + maxValue + ".");
        }
        return limit;
    }

    static List<String> parseNames(String field, @Nullable List<String> names) {
        List<String> given = Objects.requireNonNullElse(names, List.of());
        if (given.stream().anyMatch(Objects::isNull)) {
            throw createBadRequest("`" + field + "` must be a list of names.");
        }
        return given;
    }

    static FreshetException createBadRequest(String message) {
        return new FreshetException(ErrorCode.BAD_REQUEST, message);
    }
}
