package dev.freshet.query.system;

import dev.freshet.model.schema.Schema;
import dev.freshet.query.execution.RelationSet;
import dev.freshet.query.execution.WarehouseSnapshot;

/** A table through which SQL reads the warehouse's own state. */
public interface SystemTable {
    /** The column that names the warehouse table which a row is about. */
    String TABLE_NAME = "table_name";

    /** Like {@code system.files}. */
    String getName();

    Schema getSchema();

    /** Whether it limits its rows and columns to a user's grants. If not, only the role reader sees it. */
    default boolean enforcesGrants() {
        return false;
    }

    /** Adds a relation of this name with at least the rows that pass {@code filter}. */
    void addTo(RelationSet relations, WarehouseSnapshot snapshot, PartFilter filter);
}
