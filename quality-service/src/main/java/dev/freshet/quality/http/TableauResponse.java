package dev.freshet.quality.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.checks.Tableau;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.tableau.TableauGoal;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A tableau as the HTTP API shows it. See {@link Tableau}.
 *
 * @param cfd for the hold tableau of a plain dependency, the check to paste into a definition
 */
public record TableauResponse(
        @JsonProperty("by") List<String> by,
        @JsonProperty("patterns") List<Tableau.Pattern> patterns,
        @JsonProperty("support") Optional<Double> support,
        @JsonProperty("confidence") Optional<Double> confidence,
        @JsonProperty("complete") boolean complete,
        @JsonProperty("cfd") Optional<Map<String, Object>> cfd) {
    private static final int DIGITS = 6;

    static TableauResponse of(Tableau tableau, Check check, TableauGoal goal) {
        return new TableauResponse(
                tableau.by(),
                tableau.patterns(),
                tableau.support(),
                tableau.confidence(),
                tableau.complete(),
                buildConditionalDependency(tableau, check, goal));
    }

    private static Optional<Map<String, Object>> buildConditionalDependency(
            Tableau tableau, Check check, TableauGoal goal) {
        if (goal.kind() != Tableau.Kind.HOLD
                || tableau.patterns().isEmpty()
                || !(check.constraint() instanceof Check.FunctionalDependency dependency)
                || !dependency.tableau().isEmpty()) {
            return Optional.empty();
        }
        Map<String, Object> sides = new LinkedHashMap<>();
        sides.put(
                "from",
                Stream.concat(dependency.from().stream(), tableau.by().stream())
                        .distinct()
                        .toList());
        sides.put("to", dependency.to());
        Map<String, Object> cfd = new LinkedHashMap<>();
        cfd.put("fd", sides);
        cfd.put(
                "tableau",
                tableau.patterns().stream().map(Tableau.Pattern::values).toList());
        check.where().ifPresent(where -> cfd.put("where", where));
        // Overlapping patterns that each reach the confidence may together fall below it.
        double reached = Math.min(goal.confidence(), tableau.confidence().orElseThrow());
        cfd.put(
                "confidence",
                BigDecimal.valueOf(reached).setScale(DIGITS, RoundingMode.FLOOR).doubleValue());
        return Optional.of(cfd);
    }
}
