package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.definition.Definition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The checks and correlations that one revision of a table declares. */
public record RuleSet(
        @JsonProperty("revision") long revision,
        @JsonProperty("checks") List<Check> checks,
        @JsonProperty("correlate") Map<String, Definition.Correlation> correlate) {
    public static final RuleSet NONE = new RuleSet(0, List.of(), Map.of());

    public static RuleSet of(Table table) {
        Definition definition = table.definition();
        return definition.checks().isEmpty() && definition.correlate().isEmpty()
                ? NONE
                : new RuleSet(table.revision(), definition.checks(), definition.correlate());
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    /** The existing tables that the inclusion dependencies reference. */
    public List<Table> findReferencedTables(Catalog catalog) {
        return checks.stream()
                .flatMap(check -> check.constraint() instanceof Check.Inclusion inclusion
                        ? catalog.findTable(inclusion.table()).stream()
                        : Stream.empty())
                .distinct()
                .toList();
    }
}
