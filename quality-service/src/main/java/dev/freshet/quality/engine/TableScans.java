package dev.freshet.quality.engine;

import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import java.util.ArrayList;
import java.util.List;

/** Opens scans of tables, whose files are pinned until it is closed. Not thread-safe. */
public final class TableScans implements AutoCloseable {
    private final TableReader reader;
    private final List<OpenRelation> relations = new ArrayList<>();

    public TableScans(TableReader reader) {
        this.reader = reader;
    }

    public String openScan(CheckedTable checked, TimeRanges ranges) {
        return openScan(checked, checked.getObjects().findOverlapping(ranges), ranges);
    }

    /** {@code objects} may belong to an earlier version, and are read with the current columns. */
    public String openScan(CheckedTable checked, List<DataObject> objects, TimeRanges ranges) {
        OpenRelation relation = reader.open(checked.table(), checked.directory(), objects, ranges);
        relations.add(relation);
        return relation.sql();
    }

    /** The input for evaluating all groups in {@code ranges}. */
    public CheckInput openCheckInput(CheckedTable checked, Check check, TimeRanges ranges) {
        return new CheckInput(
                openScan(checked, ranges), checked.findReferenced(check).map(other -> openScan(other, TimeRanges.ALL)));
    }

    @Override
    public void close() {
        relations.forEach(OpenRelation::close);
    }
}
