package dev.freshet.quality.check;

import dev.freshet.checks.CheckState;
import dev.freshet.checks.TableCheckState;
import dev.freshet.checks.UnresolvedFailure;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.TableScans;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.util.List;
import java.util.Optional;

/**
 * The changes to a table, and to the tables that it references, since a check was last evaluated.
 *
 * @param changedRanges where its own rows changed; all time for a new check
 */
record CheckChanges(
        Warehouse warehouse, Catalog catalog, CheckedTable checked, TableCheckState before, TimeRanges changedRanges) {
    /** The ranges in which the check must be evaluated again. */
    TimeRanges findRangesToEvaluate(
            SqlSession session, TableScans scans, CompiledCheck compiled, CheckState checkState) {
        Optional<CheckedTable> referenced = checked.findReferenced(compiled.getDefinition());
        if (referenced.isEmpty() || changedRanges.equals(TimeRanges.ALL)) {
            return changedRanges;
        }
        CheckedTable other = referenced.get();
        Long evaluatedVersion = before.referencedVersions().get(other.table().id());
        if (evaluatedVersion != null && TableCheckState.isUnchangedSince(evaluatedVersion, other.directory())) {
            return changedRanges;
        }
        if (evaluatedVersion == null || hasRemovedTargets(session, scans, compiled, other, evaluatedVersion)) {
            return TimeRanges.ALL;
        }
        // Added targets can only resolve failures.
        return changedRanges.union(
                TimeRanges.unionOf(checkState.failures().stream().map(UnresolvedFailure::ranges)));
    }

    /** The ranges that may still receive rows, if that affects the check. */
    TimeRanges findOpenRanges(CompiledCheck compiled, Directory directory) {
        Table table = checked.table();
        if (!(compiled.getDefinition().constraint() instanceof Check.GroupCondition)
                || checked.getSchema().time().isEmpty()) {
            return TimeRanges.NONE;
        }
        TimeRanges afterEdge = new CheckedTable(table, directory, List.of())
                .findCompletenessEdge()
                .filter(edge -> !directory.marks().hasBacklog())
                .map(TimeRanges::from)
                .orElse(TimeRanges.ALL);
        return table.findDerivation().isEmpty()
                ? afterEdge
                : afterEdge.union(Propagation.of(catalog, table, directory, warehouse::fetchReadable)
                        .findStaleRanges());
    }

    private boolean hasRemovedTargets(
            SqlSession session, TableScans scans, CompiledCheck compiled, CheckedTable other, long evaluatedVersion) {
        TableLog log = warehouse.getLog(other.table());
        if (evaluatedVersion < log.getCached().marks().fence()) {
            return true;
        }
        TimeRanges changed = other.directory().published().stamps().findChangedSince(evaluatedVersion);
        List<DataObject> earlier =
                log.getVersion(evaluatedVersion).published().objects().findOverlapping(changed);
        return ReferencedValues.hasRemovedValue(
                session, compiled, scans.openScan(other, earlier, changed), scans.openScan(other, changed));
    }
}
