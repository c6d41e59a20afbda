package dev.freshet.propagator.update;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.sql.UpdateSql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The pinned sources of a table as relations. Expired rows of a derived source are recomputed from its own sources. */
public final class BoundSources implements AutoCloseable {
    private final TableReader reader;
    private final List<OpenRelation> relations = new ArrayList<>();
    private Map<String, String> queries = Map.of();

    private BoundSources(TableReader reader) {
        this.reader = reader;
    }

    /** Binds all that {@code ranges} read. */
    public static BoundSources open(TableReader reader, Propagation pinned, TimeRanges ranges) {
        return open(
                reader,
                pinned,
                ranges,
                RangeUpdatePlan.ofRecomputation(pinned, ranges).inputs());
    }

    /** Binds what {@code ranges} read of {@code objects}, which are by source name. */
    static BoundSources open(
            TableReader reader, Propagation pinned, TimeRanges ranges, Map<String, List<DataObject>> objects) {
        BoundSources bound = new BoundSources(reader);
        try {
            bound.queries = bound.bindSources(pinned, ranges, objects);
        } catch (RuntimeException e) {
            bound.close();
            throw e;
        }
        return bound;
    }

    /** Each source's query, by the name that the table's SQL knows it by. */
    public Map<String, String> getQueries() {
        return queries;
    }

    @Override
    public void close() {
        relations.forEach(OpenRelation::close);
    }

    private Map<String, String> bindSources(
            Propagation pinned, TimeRanges ranges, Map<String, List<DataObject>> objects) {
        Map<String, String> bound = new LinkedHashMap<>();
        for (PinnedSource source : pinned.getInputs()) {
            String name = source.table().name();
            OpenRelation stored = reader.open(
                    source.table(),
                    source.directory(),
                    objects.getOrDefault(name, List.of()),
                    source.bounds().getSourceRanges(ranges));
            relations.add(stored);
            TimeRanges expired = pinned.findRangesToRecompute(source, ranges);
            bound.put(
                    name,
                    expired.isEmpty()
                            ? stored.sql()
                            : "(" + stored.sql() + ") UNION ALL ("
                                    + recompute(source.recomputation().orElseThrow(), expired) + ")");
        }
        return bound;
    }

    private String recompute(Propagation pinned, TimeRanges ranges) {
        TimeRanges read = pinned.hasNullTimes() ? TimeRanges.ALL : ranges;
        Map<String, String> sources = bindSources(
                pinned, read, RangeUpdatePlan.ofRecomputation(pinned, read).inputs());
        return UpdateSql.selectTimedRows(pinned.table(), sources, ranges);
    }
}
