package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A quality rule. Its attributes and conditions are SQL expressions over the table's columns.
 *
 * @param confidence the minimum confidence that passes
 * @param by the attributes by which failures are grouped in a tableau
 */
public record Check(
        @JsonProperty("name") String name,
        @JsonProperty("constraint") Constraint constraint,
        @JsonProperty("where") Optional<String> where,
        @JsonProperty("confidence") double confidence,
        @JsonProperty("by") List<String> by,
        @JsonProperty("onFail") OnFail onFail) {

    public enum OnFail {
        ALERT,
        HOLD
    }

    /** What the rows must satisfy. */
    public sealed interface Constraint {}

    /** A functional dependency; with a tableau of {@code {column: constant}} patterns, a conditional one. */
    @JsonTypeName("Dependency")
    public record FunctionalDependency(
            @JsonProperty("from") List<String> from,
            @JsonProperty("to") List<String> to,
            @JsonProperty("tableau") List<Map<String, PatternTerm>> tableau)
            implements Constraint {}

    /** A pattern's condition on one attribute. Constants are text, which is cast to the attribute's type. */
    public sealed interface PatternTerm {
        @JsonTypeName("Equal")
        record Equal(@JsonProperty("text") String text) implements PatternTerm {}

        @JsonTypeName("Null")
        record Null() implements PatternTerm {}

        /** A closed interval. */
        @JsonTypeName("Between")
        record Between(
                @JsonProperty("from") String from,
                @JsonProperty("to") String to) implements PatternTerm {}
    }

    /** No two rows agree on these attributes. */
    @JsonTypeName("Key")
    public record UniqueKey(@JsonProperty("attributes") List<String> attributes) implements Constraint {}

    /** Every group satisfies an aggregate condition. */
    @JsonTypeName("Aggregate")
    public record GroupCondition(
            @JsonProperty("group") List<String> group,
            @JsonProperty("having") String having) implements Constraint {}

    /** Every row has its match in another table. */
    @JsonTypeName("Inclusion")
    public record Inclusion(
            @JsonProperty("columns") List<String> columns,
            @JsonProperty("table") String table,
            @JsonProperty("to") List<String> to)
            implements Constraint {}

    /** Every row satisfies a condition. */
    @JsonTypeName("Assertion")
    public record Assertion(@JsonProperty("condition") String condition) implements Constraint {}
}
