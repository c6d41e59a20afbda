package dev.freshet.query.execution;

import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.model.schema.Schema;
import dev.freshet.query.worker.InlineTable;
import dev.freshet.tables.OpenRelation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The relations of one query as they are sent to its worker. Their files stay local until it is closed. Not thread-safe. */
public final class RelationSet implements AutoCloseable {
    private final List<InlineTable> tables = new ArrayList<>();
    private final Map<String, String> views = new LinkedHashMap<>();
    private final Deque<Runnable> releases = new ArrayDeque<>();

    public void addTable(InlineTable table) {
        tables.add(table);
    }

    public void addView(String name, OpenRelation relation) {
        releases.push(relation::close);
        views.put(name, relation.sql());
    }

    void addEmptyView(String name, Schema schema) {
        views.put(name, ParquetScan.of(schema.columns(), List.of(), List.of()));
    }

    List<InlineTable> getTables() {
        return tables;
    }

    Map<String, String> getViews() {
        return views;
    }

    @Override
    public void close() {
        releases.forEach(Runnable::run);
    }
}
