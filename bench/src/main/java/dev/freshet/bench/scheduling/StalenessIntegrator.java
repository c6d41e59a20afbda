package dev.freshet.bench.scheduling;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Integrates the tables' staleness over time, weighted by their declared priorities. A table is fresh up to the first
 * partition that lacks any of its feeds' data, so serving the newest partition ahead of a gap earns nothing.
 */
final class StalenessIntegrator {
    private static final class TableFreshness {
        TimeRanges complete;
        Instant asOf = SchedulingWorkload.START;
        double integral;

        TableFreshness(Instant fresh) {
            complete = TimeRanges.before(fresh);
        }

        void advanceTo(Instant now) {
            Instant fresh = complete.ranges().get(0).end();
            double from = Duration.between(fresh, asOf).toMillis() / 1e3;
            double to = Duration.between(fresh, now).toMillis() / 1e3;
            integral += (to * to - from * from) / 2;
            asOf = now;
        }
    }

    private final SchedulingWorkload workload;
    private final Map<String, TableFreshness> tables = new HashMap<>();

    StalenessIntegrator(SchedulingWorkload workload) {
        this.workload = workload;
    }

    /** What an update of these ranges completes if it pins its sources now. */
    TimeRanges findCompletedRanges(Table table, TimeRanges ranges) {
        return table.sources().stream()
                .map(source -> getFreshness(source.name()).complete)
                .reduce(ranges, TimeRanges::intersect);
    }

    void recordCompletion(String table, TimeRanges ranges, Instant now) {
        TableFreshness progress = getFreshness(table);
        progress.advanceTo(now);
        progress.complete = progress.complete.union(ranges);
    }

    /** The weighted mean over the derived tables and the whole run, in seconds. */
    double computeMean() {
        double weighted = 0;
        double weights = 0;
        for (Table table : workload.getTables()) {
            if (table.findDerivation().isPresent()) {
                TableFreshness progress = getFreshness(table.name());
                progress.advanceTo(workload.end);
                weighted += table.definition().priority() * progress.integral;
                weights += table.definition().priority();
            }
        }
        return weighted
                / weights
                / Duration.between(SchedulingWorkload.START, workload.end).toSeconds();
    }

    private TableFreshness getFreshness(String table) {
        return tables.computeIfAbsent(
                table,
                name -> new TableFreshness(
                        SchedulingWorkload.START.minus(workload.getTable(name).period())));
    }
}
