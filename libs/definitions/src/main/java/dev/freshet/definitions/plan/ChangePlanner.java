package dev.freshet.definitions.plan;

import dev.freshet.definitions.compile.TableEvolution;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.definitions.yaml.DefinitionParseResult;
import dev.freshet.definitions.yaml.DefinitionParser;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Describes how each table changes from one catalog to the next, and estimates the work. */
public final class ChangePlanner {
    private final Catalog previous;
    private final Catalog next;
    private final DefinitionAdvisor advisor;
    private final Function<Table, Directory> directories;
    private final DataLossValidator lossValidator;

    /** Plans from the catalog and the directories of {@code lossValidator}. */
    public ChangePlanner(DataLossValidator lossValidator, Catalog next, SqlEngine engine) {
        this.advisor = new DefinitionAdvisor(engine, next);
        this.previous = lossValidator.previous();
        this.next = next;
        this.directories = lossValidator.directories();
        this.lossValidator = lossValidator;
    }

    /**
     * The plan, as not yet applied.
     *
     * @param mentioned the tables whose definitions were given
     */
    public ChangePlan plan(Set<String> mentioned) {
        Map<String, ChangePlan.TableChange> steps = new LinkedHashMap<>();
        next.getLibrary().listTexts().forEach((name, text) -> {
            if (!previous.findDefinitionText(name).equals(Optional.of(text))) {
                steps.put(name, describeLibraryChange(name));
            }
        });
        for (Table table : next.getTables()) {
            chooseAction(table, steps).ifPresent(action -> steps.put(table.name(), describeChange(table, action)));
        }
        return new ChangePlan(
                false,
                steps.isEmpty() ? previous.getVersion() : next.getVersion(),
                List.copyOf(steps.values()),
                (int) mentioned.stream()
                        .filter(name -> !steps.containsKey(name))
                        .count(),
                next.getTables().stream()
                        .map(Table::name)
                        .filter(name -> !mentioned.contains(name))
                        .toList(),
                List.of());
    }

    private ChangePlan.TableChange describeLibraryChange(String name) {
        Optional<Table> replaced = previous.findTable(name);
        ChangePlan.Action action = replaced.isPresent()
                ? ChangePlan.Action.REPLACE
                : previous.getLibrary().hasDefinition(name) ? ChangePlan.Action.UPDATE : ChangePlan.Action.CREATE;
        return new ChangePlan.TableChange(
                name,
                next.getLibrary().views().containsKey(name) ? "view" : "macros",
                action,
                List.of(),
                Map.of(),
                Optional.empty(),
                List.of(),
                List.of(),
                replaced.flatMap(lossValidator::findDropLoss));
    }

    private Optional<ChangePlan.Action> chooseAction(Table table, Map<String, ChangePlan.TableChange> upstreamChanges) {
        Table before = findPredecessor(table).orElse(null);
        if (before == null) {
            return Optional.of(ChangePlan.Action.CREATE);
        }
        if (before.revision() != table.revision()) {
            return Optional.of(before.id().equals(table.id()) ? ChangePlan.Action.REBUILD : ChangePlan.Action.REPLACE);
        }
        if (!before.yaml().equals(table.yaml())
                || !before.definition().equals(table.definition())
                || !before.name().equals(table.name())) {
            return Optional.of(ChangePlan.Action.UPDATE);
        }
        boolean follows = table.sources().stream()
                .map(source -> upstreamChanges.get(source.name()))
                .anyMatch(step -> step != null && step.action() != ChangePlan.Action.UPDATE);
        return follows ? Optional.of(ChangePlan.Action.FOLLOW) : Optional.empty();
    }

    private ChangePlan.TableChange describeChange(Table table, ChangePlan.Action action) {
        Optional<Table> before = findPredecessor(table);
        boolean isRebuilt = action != ChangePlan.Action.UPDATE;
        boolean isDerived = table.findFeed().isEmpty();
        List<String> notes = action == ChangePlan.Action.FOLLOW ? List.of() : collectNotes(table, before);
        return new ChangePlan.TableChange(
                table.name(),
                table.getKind(),
                action,
                before.map(previousTable -> TableEvolution.findRebuildReasons(
                                previousTable, previous::getTable, table, next::getTable))
                        .orElse(List.of()),
                ChangePlan.SourceBounds.of(table),
                !isRebuilt
                        ? Optional.empty()
                        : isDerived ? Optional.of(estimateRecomputation(table)) : before.map(this::estimateReload),
                isRebuilt && isDerived ? findFrozenRanges(table).ranges() : List.of(),
                Stream.concat(notes.stream(), before.flatMap(this::describeStateSize).stream())
                        .toList(),
                before.flatMap(previousTable -> lossValidator.findLoss(previousTable, table, next::getTable)));
    }

    private Optional<String> describeStateSize(Table table) {
        return directories
                .apply(table)
                .published()
                .state()
                .map(state -> String.format(
                        Locale.ROOT,
                        "Its state has %,d rows in %,d bytes at present.",
                        state.countRows(),
                        state.countBytes()));
    }

    private TimeRanges findFrozenRanges(Table table) {
        return lossValidator
                .findFrozenRanges(table, next::getTable)
                .intersect(table.getPartitioning()
                        .roundOutward(DataLossValidator.getExtent(
                                directories.apply(table).published().objects())));
    }

    private ChangePlan.WorkEstimate estimateRecomputation(Table table) {
        List<PinnedSource> sources = lossValidator.pinSources(table, next::getTable);
        TimeRanges affectedRanges = TimeRanges.unionOf(sources.stream()
                .filter(source -> source.table().schema().time().isPresent())
                .map(source -> estimateAffectedRanges(
                        source,
                        DataLossValidator.getExtent(
                                source.directory().published().objects()))));
        TimeRanges ranges = table.schema().time().isEmpty()
                ? TimeRanges.ALL
                : table.getPartitioning()
                        .roundOutward(affectedRanges)
                        .minus(lossValidator.findFrozenRanges(table, next::getTable));
        List<DataObject> read = sources.stream()
                .flatMap(source -> source.findObjectsReadBy(ranges).stream())
                .toList();
        return new ChangePlan.WorkEstimate(
                ranges.findSpan().filter(TimeRange::isBounded),
                ranges.stream()
                        .mapToLong(range -> range.getLength()
                                .dividedBy(table.getPartitioning().getMaxPartitionLength()))
                        .sum(),
                0,
                read.stream().mapToLong(DataObject::rows).sum(),
                read.stream().mapToLong(DataObject::bytes).sum());
    }

    /** If the bounds are unbounded, the source's own extent is the best estimate of the result's. */
    private static TimeRanges estimateAffectedRanges(PinnedSource source, TimeRanges extent) {
        TimeRanges affected = source.bounds().getAffectedRanges(extent);
        return affected.stream().allMatch(TimeRange::isBounded) ? affected : extent;
    }

    private ChangePlan.WorkEstimate estimateReload(Table before) {
        Directory directory = directories.apply(before);
        ObjectIndex objects = directory.published().objects();
        return new ChangePlan.WorkEstimate(
                objects.findExtent().filter(TimeRange::isBounded),
                0,
                Math.toIntExact(directory.getFileState().totals().countFiles()),
                objects.getRowCount(),
                directory.getFileState().totals().byteCount());
    }

    private List<String> collectNotes(Table table, Optional<Table> before) {
        List<String> notes = new ArrayList<>(advisor.getNotes(table));
        before.map(Table::name)
                .filter(name -> !name.equals(table.name()))
                .ifPresent(name -> notes.add("It is renamed from '" + name + "'."));
        if (before.isEmpty()) {
            findDeclaredOldName(table)
                    .ifPresent(name -> notes.add(
                            "`renamed_from` names '" + name + "', which is not a table, so it starts empty."));
        }
        for (TableSource source : table.sources()) {
            Table read = next.getTable(source.name());
            if (read.definition().keep().isPresent() && !read.equals(table) && advisor.blocksExpiry(table, read)) {
                notes.add("While it reads all earlier time of '" + read.name()
                        + "', that table's `keep` expires nothing.");
            }
            Instant completeFrom = directories.apply(read).marks().getCompleteFrom();
            if (!Times.isLimit(completeFrom)
                    && directories.apply(table).published().objects().size() == 0) {
                notes.add("The rows of '" + read.name() + "' before " + completeFrom
                        + " have expired, so it is computed from those that remain.");
            }
        }
        before.ifPresent(previousTable -> {
            Optional<Duration> keep = table.definition().keep();
            if (keep.isPresent()
                    && previousTable
                            .definition()
                            .keep()
                            .filter(old -> old.compareTo(keep.get()) <= 0)
                            .isEmpty()) {
                long rowCount = DataObject.countRows(directories
                        .apply(previousTable)
                        .published()
                        .objects()
                        .findOverlapping(lossValidator.findNewlyExpiredRanges(previousTable, table)));
                notes.add("Rows more than " + Durations.format(keep.get())
                        + " older than the newest will be deleted: up to " + rowCount + " at present.");
            }
            if (table.findFeed().isPresent()
                    && previousTable.id().equals(table.id())
                    && previousTable.revision() != table.revision()) {
                notes.add("Rows whose files are gone stay as they were read, with any new column NULL.");
            }
        });
        if (table.paused()) {
            notes.add("It is paused, and does no work until it is resumed.");
        }
        return notes;
    }

    /** The table of the previous catalog that {@code table} continues or replaces, under any name. */
    private Optional<Table> findPredecessor(Table table) {
        return previous.findTableById(table.id())
                .or(() -> previous.findTable(table.name()))
                .or(() -> findDeclaredOldName(table).flatMap(previous::findTable));
    }

    private static Optional<String> findDeclaredOldName(Table table) {
        return DefinitionParser.parse(DefinitionFile.of(table.name(), table.yaml()))
                        instanceof DefinitionParseResult.Valid parsed
                ? parsed.renamedFrom()
                : Optional.empty();
    }
}
