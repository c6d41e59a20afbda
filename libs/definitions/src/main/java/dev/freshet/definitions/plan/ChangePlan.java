package dev.freshet.definitions.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The effect of applying a set of definitions.
 *
 * @param applied false for a dry run
 * @param version the catalog version that has the change, or would have it
 * @param tables one entry for each view and file of macros that changes, then for each table that changes or is affected, in topological order
 * @param unchangedCount how many of the given definitions change nothing
 * @param unmentionedTables tables that the definitions do not include, which continue to run
 */
public record ChangePlan(
        @JsonProperty("applied") boolean applied,
        @JsonProperty("version") long version,
        @JsonProperty("tables") List<TableChange> tables,
        @JsonProperty("unchanged") int unchangedCount,
        @JsonProperty("kept") List<String> unmentionedTables,
        @JsonProperty("notes") List<String> notes) {
    public ChangePlan asApplied() {
        return new ChangePlan(true, version, tables, unchangedCount, unmentionedTables, notes);
    }

    public ChangePlan withNote(String note) {
        return new ChangePlan(
                applied,
                version,
                tables,
                unchangedCount,
                unmentionedTables,
                Stream.concat(notes.stream(), Stream.of(note)).toList());
    }

    public enum Action {
        /** A new table. */
        CREATE,
        /** A new table that replaces one of the same name, without its rows. */
        REPLACE,
        /** The rows are recomputed or reloaded, while queries read the old ones. */
        REBUILD,
        /** Settings change, and the rows stay. */
        UPDATE,
        /** The definition is unchanged; ranges are recomputed where a source's rows change. */
        FOLLOW
    }

    /**
     * The change of one table.
     *
     * @param reasons the changed properties that require a rebuild
     * @param frozen ranges that cannot be recomputed, and keep their rows
     * @param loss what would be lost permanently; such a change must be forced
     */
    public record TableChange(
            @JsonProperty("name") String name,
            @JsonProperty("kind") String kind,
            @JsonProperty("action") Action action,
            @JsonProperty("because") List<String> reasons,
            @JsonProperty("reads") Map<String, SourceBounds> reads,
            @JsonProperty("work") Optional<WorkEstimate> work,
            @JsonProperty("frozen") List<TimeRange> frozen,
            @JsonProperty("notes") List<String> notes,
            @JsonProperty("loses") Optional<String> loss) {}

    /**
     * The size of a rebuild, estimated from the tables' current contents.
     *
     * @param range spans the partitions, if they are known and have a time
     * @param files the number of files that a raw table reads again
     * @param rows the number of rows that are read
     */
    public record WorkEstimate(
            @JsonProperty("range") Optional<TimeRange> range,
            @JsonProperty("partitions") long partitions,
            @JsonProperty("files") long files,
            @JsonProperty("rows") long rows,
            @JsonProperty("bytes") long bytes) {}

    /** The bounds of a source in the user's notation: each side is a duration or {@code all}. */
    public record SourceBounds(
            @JsonProperty("before") String before,
            @JsonProperty("after") String after) {
        /** By source, in the order that the table reads them. */
        public static Map<String, SourceBounds> of(Table table) {
            Map<String, SourceBounds> reads = new LinkedHashMap<>();
            for (TableSource source : table.sources()) {
                Bounds.Shift shift = source.bounds().toShift();
                reads.put(source.name(), new SourceBounds(formatSide(shift.before()), formatSide(shift.after())));
            }
            return reads;
        }

        /** A strict comparison gives a bound one microsecond short of the distance that the user wrote. */
        private static String formatSide(Optional<Duration> distance) {
            return distance.map(exact ->
                            exact.plus(Times.TICK).toNanosPart() % 1_000_000 == 0 ? exact.plus(Times.TICK) : exact)
                    .map(Durations::format)
                    .orElse("all");
        }
    }
}
