package dev.freshet.definitions.compile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Table names with every source before its dependents, and otherwise sorted by name.
 *
 * @param cycle empty, or tables of which each reads the next and the last reads the first
 */
record TopologicalOrder(List<String> names, List<String> cycle) {
    /** Sorts tables, given the sources of each. Self-references and unknown sources are ignored. */
    static TopologicalOrder of(Map<String, List<String>> sourcesByTable) {
        Map<String, Set<String>> unresolvedSources = new TreeMap<>();
        Map<String, List<String>> dependents = new HashMap<>();
        PriorityQueue<String> ready = new PriorityQueue<>();
        sourcesByTable.forEach((name, sources) -> {
            Set<String> others = new TreeSet<>(sources);
            others.removeIf(source -> source.equals(name) || !sourcesByTable.containsKey(source));
            others.forEach(source ->
                    dependents.computeIfAbsent(source, key -> new ArrayList<>()).add(name));
            unresolvedSources.put(name, others);
            if (others.isEmpty()) {
                ready.add(name);
            }
        });
        List<String> names = new ArrayList<>();
        while (!ready.isEmpty()) {
            String name = ready.remove();
            names.add(name);
            unresolvedSources.remove(name);
            for (String dependent : dependents.getOrDefault(name, List.of())) {
                Set<String> sources = Objects.requireNonNull(unresolvedSources.get(dependent));
                sources.remove(name);
                if (sources.isEmpty()) {
                    ready.add(dependent);
                }
            }
        }
        return new TopologicalOrder(names, unresolvedSources.isEmpty() ? List.of() : findCycle(unresolvedSources));
    }

    /** Every unresolved table has an unresolved source, so a traversal from any of them reaches a cycle. */
    private static List<String> findCycle(Map<String, Set<String>> unresolvedSources) {
        Set<String> path = new LinkedHashSet<>();
        String name = unresolvedSources.keySet().iterator().next();
        while (path.add(name)) {
            name = Objects.requireNonNull(unresolvedSources.get(name))
                    .iterator()
                    .next();
        }
        List<String> visited = List.copyOf(path);
        return visited.subList(visited.indexOf(name), visited.size());
    }
}
