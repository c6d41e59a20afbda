package dev.freshet.simulation;

import dev.freshet.model.catalog.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** A random graph of tables, and a random sequence of files and redefinitions. */
final class Workload {
    private static final Duration KEEP = Duration.ofDays(3);

    private final Random random;
    private final SimulatedWarehouse warehouse;
    private final boolean hasExpiry;
    private final List<String> feeds = new ArrayList<>();
    private final List<String> timedTables = new ArrayList<>();
    private final List<String> derivedTables = new ArrayList<>();
    private final Set<String> redefined = new HashSet<>();
    private Instant newest = SimulatedWarehouse.START;

    Workload(Random random, SimulatedWarehouse warehouse) {
        this.random = random;
        this.warehouse = warehouse;
        this.hasExpiry = random.nextInt(3) == 0;
        for (int feed = 1 + random.nextInt(2); feed > 0; feed--) {
            feeds.add(define(SimulatedTable.raw("feed" + feed)));
        }
        for (int table = 2 + random.nextInt(5); table > 0; table--) {
            String name = "table" + table;
            derivedTables.add(define(SimulatedTable.derived(name, chooseFormula(name))));
        }
    }

    List<String> getFeeds() {
        return feeds;
    }

    /** Whether frozen ranges may hold rows from an earlier definition of the table or of a transitive source. */
    boolean mayKeepOldValues(Table table) {
        return hasExpiry
                && (redefined.contains(table.name())
                        || table.sources().stream()
                                .anyMatch(source -> !source.name().equals(table.name())
                                        && mayKeepOldValues(warehouse.getTable(source.name()))));
    }

    /** Adds, corrects or retracts a file, redefines a table, or changes its {@code keep}. */
    void applyRandomChange() {
        if (random.nextInt(12) == 0) {
            String name = chooseRandom(derivedTables);
            SimulatedTable definition = warehouse.getDefinition(name);
            warehouse.define(
                    definition.withFormula(definition.formula().orElseThrow().plus(2)));
            redefined.add(name);
            return;
        }
        if (hasExpiry && random.nextInt(6) == 0) {
            changeKeep(chooseRandom(timedTables));
            return;
        }
        newest = newest.plus(Duration.ofMinutes(random.nextInt(900)));
        // With expiry, a change must be inside the retained window; otherwise its range is frozen and differs from the
        // oracle.
        Instant oldest =
                hasExpiry ? newest.minus(Duration.ofHours(12)) : SimulatedWarehouse.START.minus(Duration.ofHours(1));
        Map<String, List<SimulatedRow>> landing = warehouse.getLandingFiles(chooseRandom(feeds));
        List<String> correctable = landing.keySet().stream()
                .filter(path ->
                        landing.get(path).stream().allMatch(row -> row.time().isAfter(oldest)))
                .toList();
        String path =
                correctable.isEmpty() || random.nextInt(3) > 0 ? "file" + landing.size() : chooseRandom(correctable);
        int minutes = (int) Duration.between(oldest, newest).toMinutes();
        landing.put(
                path,
                IntStream.range(0, random.nextInt(6))
                        .mapToObj(row -> SimulatedRow.of(
                                newest.minus(Duration.ofMinutes(random.nextInt(random.nextBoolean() ? 60 : minutes))),
                                random.nextInt(100)))
                        .toList());
    }

    private String define(SimulatedTable baseDefinition) {
        SimulatedTable definition = baseDefinition.withPartition(chooseRandom(
                List.of(Duration.ofMinutes(35), Duration.ofHours(1), Duration.ofHours(6), Duration.ofDays(1))));
        if (definition.hasTimeColumn()) {
            timedTables.add(definition.name());
            definition = hasExpiry && random.nextBoolean() ? definition.withKeep(KEEP) : definition;
            definition =
                    random.nextBoolean() ? definition.withRollup(Duration.ofHours(6), Duration.ofDays(1)) : definition;
        }
        warehouse.define(definition);
        return definition.name();
    }

    private Formula chooseFormula(String name) {
        String source = chooseRandom(timedTables);
        List<String> others =
                timedTables.stream().filter(table -> !table.equals(source)).toList();
        List<Formula> choices = new ArrayList<>(List.of(
                Formula.evenOnly(source),
                Formula.sums(source, Formula.HOURS),
                Formula.sums(source, Formula.DAYS),
                Formula.moving(source, Duration.ofHours(5)),
                Formula.cumulative(source),
                Formula.total(source),
                Formula.balance(source, name)));
        if (!others.isEmpty()) {
            choices.add(Formula.union(source, chooseRandom(others)));
            choices.add(Formula.joinedByDay(source, chooseRandom(others)));
            if (!hasExpiry) {
                choices.add(Formula.joinedToAll(
                        source,
                        chooseRandom(warehouse.getCatalog().getTables().stream()
                                .map(Table::name)
                                .filter(table -> !table.equals(source))
                                .toList())));
            }
        }
        return chooseRandom(choices);
    }

    private <T> T chooseRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Sets, raises or removes {@code keep}, under the same revision. The last two move the floor back. */
    private void changeKeep(String name) {
        SimulatedTable definition = warehouse.getDefinition(name);
        SimulatedTable changed = chooseRandom(List.of(
                definition.withKeep(KEEP), definition.withKeep(KEEP.multipliedBy(2)), definition.withoutKeep()));
        warehouse
                .startProcess()
                .getCatalogLog()
                .commit(before -> before.getTables().stream()
                        .map(table -> table.name().equals(name) ? changed.toTable(table.id(), table.revision()) : table)
                        .toList());
    }
}
