package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import java.util.List;
import java.util.Optional;

/**
 * An operator whose output is stored as state. An update replaces the stored rows of the affected keys, and the
 * difference is the operator's delta, so a deleted row is always one that was inserted before.
 */
public sealed interface StatefulOperator extends DeltaOperator
        permits AggregateOperator, TopNOperator, WindowOperator, StatefulOperator.CopyOperator {
    DeltaOperator input();

    /** The columns of both input and output that partition the rows. */
    List<PlanColumn> keys();

    /** Empty if the state keeps all its rows. */
    default Optional<StateExpiry> expiry() {
        return Optional.empty();
    }

    /** What the operator stores, for people to read. */
    String describe();

    @Override
    default List<DeltaOperator> getInputs() {
        return List.of(input());
    }

    /** Stores its input, for lookups in rows that their source lets expire. */
    record CopyOperator(DeltaOperator input, Optional<StateExpiry> expiry) implements StatefulOperator {
        @Override
        public List<PlanColumn> columns() {
            return input.columns();
        }

        @Override
        public List<PlanColumn> keys() {
            return input.columns();
        }

        @Override
        public String toSql(List<String> inputs) {
            return inputs.get(0);
        }

        @Override
        public String describe() {
            return expiry.isPresent()
                    ? "a copy of the rows that have not expired"
                    : "a copy of all rows, expired or not";
        }
    }
}
