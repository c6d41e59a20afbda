package dev.freshet.propagator.update;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Maps;
import dev.freshet.analyzer.analysis.IncrementalPlan;
import dev.freshet.analyzer.analysis.IncrementalPlanner;
import dev.freshet.analyzer.incremental.DeltaPlan;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Caches the incremental analysis of each table revision. Thread-safe. */
public final class IncrementalPlanCache {
    private static final int MAX_CACHE_ENTRIES = 10_000;

    private record CacheKey(
            String tableId,
            long revision,
            Map<String, Schema> schemas,
            Set<String> changedSources,
            Map<String, String> mergedSourceSql) {}

    private final SqlValidator validator;
    private final Cache<CacheKey, Optional<IncrementalPlan>> increments =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();

    private record KeyedPlanKey(String sql, Map<String, Schema> schemas, Set<String> retainedSources) {}

    private final Cache<KeyedPlanKey, Optional<DeltaPlan>> keyedPlans =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();

    public IncrementalPlanCache(SqlValidator validator) {
        this.validator = validator;
    }

    /**
     * The increment that applies {@code deltas}. Empty under a {@code reads} override, where the SQL does not
     * determine what a range reads.
     */
    Optional<IncrementalPlan> findIncrement(Propagation pinned, SourceDeltas deltas) {
        Table table = pinned.table();
        if (!table.findDerivation().orElseThrow().reads().isEmpty()) {
            return Optional.empty();
        }
        Map<String, Schema> schemas = new HashMap<>();
        Map<String, String> mergedSourceSql = new HashMap<>();
        for (PinnedSource source : pinned.sources()) {
            schemas.put(source.table().name(), source.table().schema());
            if (!deltas.getDelta(source).superseded().isEmpty()) {
                mergedSourceSql.put(source.table().name(), source.table().sql().orElseThrow());
            }
        }
        return increments
                .asMap()
                .computeIfAbsent(
                        new CacheKey(
                                table.id(),
                                table.revision(),
                                schemas,
                                Set.copyOf(deltas.bySource().keySet()),
                                mergedSourceSql),
                        key -> IncrementalPlanner.findPlan(
                                validator.validateDefinition(table.sql().orElseThrow()),
                                table.schema(),
                                schemas,
                                key.changedSources(),
                                Maps.transformValues(mergedSourceSql, validator::validateDefinition)));
    }

    /** The plan that maintains the table by key; empty if no delta rule covers a construct of its SQL. */
    Optional<DeltaPlan> findKeyedPlan(SqlSession session, Propagation pinned) {
        Map<String, Schema> schemas = pinned.sources().stream()
                .collect(Collectors.toMap(
                        source -> source.table().name(),
                        source -> source.table().schema()));
        return Objects.requireNonNull(keyedPlans.get(
                new KeyedPlanKey(pinned.table().sql().orElseThrow(), schemas, StatePolicy.findRetainedSources(pinned)),
                key -> {
                    try {
                        return Optional.of(DeltaPlan.compile(
                                session, validator.validateDefinition(key.sql()), schemas, key.retainedSources()));
                    } catch (UnsupportedPlanException e) {
                        return Optional.empty();
                    }
                }));
    }
}
