package dev.freshet.definitions.compile;

import dev.freshet.analyzer.analysis.BoundsInference;
import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.analysis.SelfReferenceColumns;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Determines the columns of a derived or merge table, and the bounds of its sources. */
record DerivedTableAnalyzer(SqlSession session, DraftDefinition draft, ProblemCollector problems) {
    /** Calendar buckets make bounds vary from day to day; four years cover every case. */
    private static final int SAMPLE_COUNT = 4 * 365 + 1;

    private static final Instant FIRST_SAMPLE_TIME = Instant.parse("2024-01-01T00:00:00Z");
    private static final Duration DAY = Duration.ofDays(1);

    DefinitionAnalyzer.TableAnalysis analyze(Map<String, Schema> sourceSchemas) {
        Derivation derivation = (Derivation) draft.getDefinition().origin();
        ValidatedQuery query = draft.query().orElseThrow();
        Map<String, String> types = problems.analyzeOrThrow(
                draft.getOriginKey(), derivation.sql(), () -> describeColumns(query, sourceSchemas));
        types.forEach((name, type) -> {
            problems.checkNameNotReserved("sql", name);
            if (type.contains(SelfReferenceColumns.UNTYPED)) {
                problems.add("sql", "The column '" + name + "' has no type; give it one, as in NULL::DOUBLE.");
            }
        });
        Schema untimed = Schema.EMPTY.evolve(types, Optional.empty());
        Optional<String> time = draft.getDefinition()
                .time()
                .flatMap(name -> problems.resolveTimeColumn("time", name, untimed))
                .map(Column::name);
        time.ifPresent(name -> requireInMembers(name, derivation, sourceSchemas));
        derivation.reads().keySet().forEach(source -> requireTimedSource(source, sourceSchemas));
        problems.throwIfAny();

        Schema schema = Schema.EMPTY.evolve(types, time);
        Map<String, Schema> schemas = new HashMap<>(sourceSchemas);
        schemas.put(draft.getName(), schema);
        problems.analyzeOrThrow(draft.getOriginKey(), derivation.sql(), () -> {
            OutputColumns.requireStorable(session, query, schemas, types);
            return types;
        });
        List<TableSource> sources = problems
                .analyzeOrThrow("sql", derivation.sql(), () -> BoundsInference.inferBounds(query, time, schemas))
                .stream()
                .map(source -> applyReadsOverride(source, derivation))
                .map(source ->
                        source.name().equals(draft.getName()) ? requireEarlierPartitions(source, schema) : source)
                .toList();
        return new DefinitionAnalyzer.TableAnalysis(schema, sources);
    }

    private Map<String, String> describeColumns(ValidatedQuery query, Map<String, Schema> sourceSchemas) {
        if (!draft.getSourceNames().contains(draft.getName())) {
            return OutputColumns.describe(session, query, sourceSchemas);
        }
        if (draft.getDefinition().time().isEmpty()
                || sourceSchemas.isEmpty()
                || draft.getOriginKey().equals("merge")) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    "This is a cycle: " + draft.getName() + " -> " + draft.getName() + ". A table may read only its own"
                            + " earlier partitions, and needs `sql`, `time` and another source for that.");
        }
        return SelfReferenceColumns.describe(
                session, query, draft.getName(), draft.getDefinition().time().orElseThrow(), sourceSchemas);
    }

    private void requireInMembers(String time, Derivation derivation, Map<String, Schema> sourceSchemas) {
        derivation.members().stream()
                .filter(member -> sourceSchemas
                        .getOrDefault(member, Schema.EMPTY)
                        .findColumn(time)
                        .isEmpty())
                .forEach(member -> problems.add(
                        "merge",
                        "The member '" + member + "' has no column '" + time + "', so its rows have no time."));
    }

    private void requireTimedSource(String source, Map<String, Schema> sourceSchemas) {
        if (!draft.getSourceNames().contains(source)) {
            problems.add(
                    "reads." + source,
                    "`reads` names '" + source + "', which the table does not read."
                            + SpellingSuggestions.formatSuggestion(source, draft.getSourceNames()));
        } else if (sourceSchemas.containsKey(source)
                && sourceSchemas.get(source).time().isEmpty()) {
            problems.add("reads." + source, "`reads` cannot limit '" + source + "', which has no time column.");
        }
    }

    /** A side that {@code reads} omits keeps its inferred bound. */
    private static TableSource applyReadsOverride(TableSource inferred, Derivation derivation) {
        Bounds.Shift declared = derivation.reads().get(inferred.name());
        if (declared == null) {
            return inferred;
        }
        Bounds.Shift inferredShift = inferred.bounds().toShift();
        Bounds.Shift bounds = new Bounds.Shift(
                declared.before().or(inferredShift::before), declared.after().or(inferredShift::after));
        boolean isBounded = bounds.before().isPresent() && bounds.after().isPresent();
        return new TableSource(inferred.name(), bounds, inferred.unboundedBy().filter(construct -> !isBounded));
    }

    private TableSource requireEarlierPartitions(TableSource selfSource, Schema schema) {
        Bounds bounds = selfSource.bounds();
        boolean hasDateTime = schema.findTimeColumn().orElseThrow().type().equals("DATE");
        if (hasDateTime && bounds.toShift().after().filter(Duration::isNegative).isPresent()) {
            // An earlier date is at least a day earlier.
            bounds = bounds.and(new Bounds.Shift(Optional.empty(), Optional.of(DAY.negated())));
        }
        if (!readsOnlyEarlier(bounds, draft.getDefinition().getPartitioning())) {
            String partition = Durations.format(draft.getDefinition().partition());
            problems.add(
                    "sql",
                    "This is a cycle: " + draft.getName() + " -> " + draft.getName() + ". A table may read only its"
                            + " own earlier partitions, so its SQL must join itself at least one partition ("
                            + partition
                            + ") back in time, as in `p.day = d.day - INTERVAL 1 DAY`. If it does so in a way that cannot be"
                            + " proven, say so: `reads: {" + draft.getName() + ": {after: -" + partition + "}}`.");
        }
        return new TableSource(selfSource.name(), bounds, selfSource.unboundedBy());
    }

    private static boolean readsOnlyEarlier(Bounds bounds, TimePartitioning partitioning) {
        Duration width = partitioning.getMaxPartitionLength();
        return Stream.of(width, DAY)
                .flatMap(step -> IntStream.range(0, SAMPLE_COUNT)
                        .mapToObj(i -> Times.plus(FIRST_SAMPLE_TIME, step.multipliedBy(i))))
                .filter(time -> !Times.isLimit(time))
                .map(partitioning::getPartition)
                .noneMatch(partition ->
                        bounds.getSourceRanges(TimeRanges.of(partition)).overlaps(TimeRanges.from(partition.start())));
    }
}
