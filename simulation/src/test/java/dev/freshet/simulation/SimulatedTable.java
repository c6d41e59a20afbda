package dev.freshet.simulation;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Definition;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.util.Optional;

/**
 * A simulated table's definition.
 *
 * @param formula absent for a raw table
 */
record SimulatedTable(
        String name,
        Optional<Formula> formula,
        Duration partition,
        Optional<Duration> keep,
        Optional<Definition.Rollup> rollup) {
    /** The safe edge of every raw table trails its newest row by this much. */
    static final Duration LATENESS = Duration.ofHours(12);

    static SimulatedTable raw(String name) {
        return new SimulatedTable(name, Optional.empty(), Duration.ofHours(1), Optional.empty(), Optional.empty());
    }

    static SimulatedTable derived(String name, Formula formula) {
        return raw(name).withFormula(formula);
    }

    SimulatedTable withFormula(Formula newValue) {
        return new SimulatedTable(name, Optional.of(newValue), partition, keep, rollup);
    }

    SimulatedTable withPartition(Duration newValue) {
        return new SimulatedTable(name, formula, newValue, keep, rollup);
    }

    SimulatedTable withKeep(Duration window) {
        return new SimulatedTable(name, formula, partition, Optional.of(window), rollup);
    }

    SimulatedTable withoutKeep() {
        return new SimulatedTable(name, formula, partition, Optional.empty(), rollup);
    }

    SimulatedTable withRollup(Duration after, Duration to) {
        return new SimulatedTable(name, formula, partition, keep, Optional.of(new Definition.Rollup(after, to)));
    }

    boolean hasTimeColumn() {
        return formula.map(Formula::hasTimeColumn).orElse(true);
    }

    Table toTable(String id, long revision) {
        TableBuilder builder = TableBuilder.of(name).partition(partition).lateness(LATENESS);
        formula.ifPresent(
                computed -> computed.sources().forEach(source -> builder.addSource(source.name(), source.bounds())));
        keep.ifPresent(builder::keep);
        rollup.ifPresent(builder::rollup);
        return (hasTimeColumn() ? builder : builder.withoutTimeColumn()).build(id, revision);
    }
}
