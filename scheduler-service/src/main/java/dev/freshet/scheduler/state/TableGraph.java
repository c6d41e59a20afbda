package dev.freshet.scheduler.state;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The tables and their job candidates. A table is re-evaluated only after one of its inputs changed. */
public final class TableGraph {
    private final SchedulingPolicy policy;
    private final Map<String, TableNode> nodes = new LinkedHashMap<>();
    private final NavigableSet<TableNode> dirty =
            new TreeSet<>(Comparator.comparingInt(TableNode::getTopologicalIndex));
    private final Map<TableNode, List<JobCandidate>> candidatesByNode = new LinkedHashMap<>();
    private final KeyedTimers timers = new KeyedTimers();
    private Catalog catalog = Catalog.EMPTY;

    public TableGraph(SchedulingPolicy policy) {
        this.policy = policy;
    }

    public Catalog getCatalog() {
        return catalog;
    }

    /** Every table, in topological order. */
    public Collection<TableNode> getNodes() {
        return nodes.values();
    }

    public Optional<TableNode> findNode(String tableId) {
        return Optional.ofNullable(nodes.get(tableId));
    }

    public TableNode getNode(Table table) {
        return findNode(table.id()).orElseThrow();
    }

    public void applyCatalog(Catalog newer) {
        catalog = newer;
        Map<String, TableNode> before = new HashMap<>(nodes);
        Map<String, Double> priorities = newer.computeInheritedPriorities();
        nodes.clear();
        dirty.clear();
        candidatesByNode.clear();
        for (Table table : newer.getTables()) {
            TableNode node = before.computeIfAbsent(table.id(), id -> new TableNode(table, policy));
            List<TableNode> sources = table.sources().stream()
                    .filter(source -> !source.name().equals(table.name()))
                    .map(source -> getNode(newer.getTable(source.name())))
                    .toList();
            node.applyDefinition(table, priorities.getOrDefault(table.name(), 1.0), nodes.size(), sources);
            nodes.put(table.id(), node);
            markDirty(node);
        }
    }

    /** Has the table re-evaluated before the next decision. */
    public void markDirty(TableNode node) {
        if (node.isDerived() && nodes.containsKey(node.getId())) {
            dirty.add(node);
        }
    }

    /** Touches the tables that read {@code source}, also through the expired rows of a table between them. */
    public void markReadersDirty(TableNode source) {
        for (TableNode dependent : source.getDependents()) {
            markDirty(dependent);
            if (!Times.isLimit(dependent.getReadableDirectory().marks().floor())) {
                markReadersDirty(dependent);
            }
        }
    }

    public void refresh(Instant now) {
        timers.removeExpired(now).forEach(id -> findNode(id).ifPresent(this::markDirty));
        for (TableNode node = dirty.pollFirst(); node != null; node = dirty.pollFirst()) {
            TableBacklog.CandidateSet candidateSet = node.getBacklog().refresh(now);
            if (candidateSet.candidates().isEmpty()) {
                candidatesByNode.remove(node);
            } else {
                candidatesByNode.put(node, candidateSet.candidates());
            }
            timers.setDeadline(node.getId(), candidateSet.changesAt());
            node.removeWaiters().forEach(this::markDirty);
        }
    }

    /** The candidates as of the last refresh, one list for each table that has any. */
    public Collection<List<JobCandidate>> getCandidatesByTable() {
        return candidatesByNode.values();
    }

    public List<JobCandidate> getCandidates(TableNode node) {
        return candidatesByNode.getOrDefault(node, List.of());
    }

    public Instant getNextDeadline() {
        return timers.getNextDeadline();
    }
}
