package dev.freshet.testkit.rowless;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.definition.TableOrigin;
import dev.freshet.model.schema.Schema;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds a table without columns or SQL, which has only the properties that scheduling reads. */
public final class TableBuilder {
    private static final String TIME = "time";

    private final String name;
    private final List<TableSource> sources = new ArrayList<>();
    private Duration partition = Duration.ofHours(1);
    private Optional<String> time = Optional.of(TIME);
    private Optional<Duration> lateness = Optional.empty();
    private Optional<Definition.Rollup> rollup = Optional.empty();
    private double priority = 1;
    private Optional<Duration> target = Optional.empty();
    private Optional<Duration> keep = Optional.empty();
    private RefreshPolicy refresh = new RefreshPolicy.Eager();

    private TableBuilder(String name) {
        this.name = name;
    }

    /** A table that reads {@code sources} with {@link Bounds#same} bounds; without sources, a raw table. */
    public static TableBuilder of(String name, String... sources) {
        TableBuilder builder = new TableBuilder(name);
        Stream.of(sources).forEach(source -> builder.addSource(source, Bounds.same()));
        return builder;
    }

    public TableBuilder addSource(String source, Bounds bounds) {
        sources.add(new TableSource(source, bounds, Optional.empty()));
        return this;
    }

    public TableBuilder partition(Duration width) {
        partition = width;
        return this;
    }

    public TableBuilder priority(double weight) {
        priority = weight;
        return this;
    }

    public TableBuilder target(Duration maxWait) {
        target = Optional.of(maxWait);
        return this;
    }

    public TableBuilder keep(Duration window) {
        keep = Optional.of(window);
        return this;
    }

    public TableBuilder refresh(RefreshPolicy policy) {
        refresh = policy;
        return this;
    }

    public TableBuilder withoutTimeColumn() {
        time = Optional.empty();
        return this;
    }

    public TableBuilder lateness(Duration duration) {
        lateness = Optional.of(duration);
        return this;
    }

    public TableBuilder rollup(Definition.Rollup rule) {
        rollup = Optional.of(rule);
        return this;
    }

    /** Builds revision 1, with the name as its id. */
    public Table build() {
        return build(name, 1);
    }

    public Table build(String id, long revision) {
        TableOrigin origin = sources.isEmpty() ? buildFeed() : new Derivation("", List.of(), Map.of(), refresh);
        Definition definition = new Definition(
                origin,
                time,
                partition,
                keep,
                rollup,
                priority,
                target,
                List.of(),
                Map.of(),
                List.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        Schema schema = Schema.EMPTY.evolve(Map.of(TIME, "TIMESTAMP"), time);
        return new Table(id, name, revision, "", definition, schema, Optional.empty(), List.copyOf(sources), false);
    }

    private Feed buildFeed() {
        return new Feed(
                "*",
                List.of(),
                Feed.FileFormat.CSV,
                Optional.empty(),
                Optional.empty(),
                Feed.CsvOptions.DEFAULTS,
                ZoneOffset.UTC,
                Optional.empty(),
                Duration.ZERO,
                lateness,
                Feed.LateRowPolicy.LOAD,
                Feed.OnChange.REPLACE,
                Feed.OnDelete.KEEP,
                true,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }
}
