package dev.freshet.tables.incremental;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;

/**
 * One source of a plan, at the version that an update reads.
 *
 * @param objects those that overlap {@code ranges}
 * @param ranges the source's time that the plan reads
 * @param delta the changes since the version that the state reflects; empty while the state is built
 */
public record SourceInput(Schema schema, List<DataObject> objects, TimeRanges ranges, Optional<TableDelta> delta) {}
