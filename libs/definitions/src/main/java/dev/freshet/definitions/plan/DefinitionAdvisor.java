package dev.freshet.definitions.plan;

import com.google.common.base.Suppliers;
import dev.freshet.analyzer.incremental.DeltaPlan;
import dev.freshet.analyzer.incremental.StatefulOperator;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.time.Durations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Describes how the tables of one catalog are updated, where their bounds do not limit the cost. It reads no data. Not thread-safe. */
public final class DefinitionAdvisor {
    /**
     * Whether a table can be maintained by key.
     *
     * @param obstacle the construct that forces recomputation
     * @param state describes each operator that stores state
     */
    private record KeyedMaintenance(Optional<String> obstacle, List<String> state) {}

    private final SqlEngine engine;
    private final Catalog catalog;
    private final Supplier<SqlValidator> validator;
    private final Map<String, KeyedMaintenance> maintenanceByTable = new HashMap<>();

    public DefinitionAdvisor(SqlEngine engine, Catalog catalog) {
        this.engine = engine;
        this.catalog = catalog;
        this.validator = Suppliers.memoize(() -> new SqlValidator(engine));
    }

    public List<String> getNotes(Table table) {
        List<String> notes = new ArrayList<>();
        List<TableSource> unbounded = table.sources().stream()
                .filter(source -> !source.name().equals(table.name())
                        && catalog.getTable(source.name()).schema().time().isPresent()
                        && !source.bounds().toShift().isLimited())
                .toList();
        if (!unbounded.isEmpty()) {
            notes.add(describeUpdates(table, unbounded));
        }
        table.definition()
                .keep()
                .ifPresent(keep -> catalog.getDependents(table).stream()
                        .filter(dependent -> blocksExpiry(dependent, table))
                        .forEach(dependent -> notes.add("`keep: " + Durations.format(keep) + "` expires nothing while '"
                                + dependent.name() + "' reads all of its earlier time.")));
        return notes;
    }

    /** Whether {@code source} must retain all its rows for {@code dependent}, which has no state to stand in for them. */
    boolean blocksExpiry(Table dependent, Table source) {
        Bounds bounds = dependent.findSource(source.name()).orElseThrow().bounds();
        return bounds.toShift().before().isEmpty()
                && !(StatePolicy.needsRetention(source, bounds)
                        && getMaintenance(dependent).obstacle().isEmpty());
    }

    private String describeUpdates(Table table, List<TableSource> unbounded) {
        KeyedMaintenance maintenance = getMaintenance(table);
        String reads = "It reads "
                + unbounded.stream().map(DefinitionAdvisor::describeReach).collect(Collectors.joining(", and ")) + ". ";
        return reads
                + maintenance
                        .obstacle()
                        .map(obstacle -> "It cannot be maintained by key, because of " + obstacle
                                + ", so it is exact, but can get slower as history grows.")
                        .orElseGet(() -> "It is maintained by key, from the changed rows"
                                + (maintenance.state().isEmpty()
                                        ? "."
                                        : ", with state for " + String.join(", ", maintenance.state()) + "."));
    }

    private static String describeReach(TableSource source) {
        Bounds.Shift shift = source.bounds().toShift();
        String time = shift.before().isPresent()
                ? "all later time"
                : shift.after().isPresent() ? "all earlier time" : "all time";
        return time + " of '" + source.name() + "'"
                + source.unboundedBy()
                        .map(construct -> ", because of " + construct)
                        .orElse("");
    }

    private KeyedMaintenance getMaintenance(Table table) {
        return maintenanceByTable.computeIfAbsent(table.name(), name -> analyzeMaintenance(table));
    }

    private KeyedMaintenance analyzeMaintenance(Table table) {
        List<Table> sources = table.sources().stream()
                .map(source -> catalog.getTable(source.name()))
                .toList();
        Optional<String> obstacle = StatePolicy.findObstacle(table, sources);
        if (obstacle.isPresent()) {
            return new KeyedMaintenance(obstacle, List.of());
        }
        Set<String> retained = table.sources().stream()
                .filter(source -> StatePolicy.needsRetention(catalog.getTable(source.name()), source.bounds()))
                .map(TableSource::name)
                .collect(Collectors.toSet());
        try (SqlSession session = engine.openSession()) {
            DeltaPlan plan = DeltaPlan.compile(
                    session,
                    validator.get().validateDefinition(table.sql().orElseThrow()),
                    sources.stream().collect(Collectors.toMap(Table::name, Table::schema)),
                    retained);
            return new KeyedMaintenance(
                    Optional.empty(),
                    plan.getStatefulOperators().stream()
                            .map(StatefulOperator::describe)
                            .distinct()
                            .toList());
        } catch (UnsupportedPlanException e) {
            return new KeyedMaintenance(Optional.of(e.getConstruct()), List.of());
        }
    }
}
