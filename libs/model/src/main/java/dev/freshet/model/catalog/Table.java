package dev.freshet.model.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimePartitioning;
import java.util.List;
import java.util.Optional;

/**
 * A compiled table: its definition and the results of analysing it.
 *
 * @param id identifies its partition directory; a table that is dropped and created again has a new id
 * @param revision the catalog version that last changed which rows the table must hold, or requested a rebuild
 * @param sql for a derived table, its validated query in the engine's dialect, usable as a subquery
 * @param sources the tables that {@code sql} reads, which may include this one
 */
public record Table(
        @JsonProperty("id") String id,
        @JsonProperty("name") String name,
        @JsonProperty("revision") long revision,
        @JsonProperty("yaml") String yaml,
        @JsonProperty("definition") Definition definition,
        @JsonProperty("schema") Schema schema,
        @JsonProperty("sql") Optional<String> sql,
        @JsonProperty("sources") List<TableSource> sources,
        @JsonProperty("paused") boolean paused) {

    public Optional<Feed> findFeed() {
        return definition.origin() instanceof Feed feed ? Optional.of(feed) : Optional.empty();
    }

    public Optional<Derivation> findDerivation() {
        return definition.origin() instanceof Derivation derivation ? Optional.of(derivation) : Optional.empty();
    }

    /** One of {@code raw}, {@code derived} and {@code merge}. */
    public String getKind() {
        return findDerivation()
                .map(derivation -> derivation.members().isEmpty() ? "derived" : "merge")
                .orElse("raw");
    }

    public TimePartitioning getPartitioning() {
        return definition.getPartitioning();
    }

    public Optional<TableSource> findSource(String sourceName) {
        return sources.stream()
                .filter(source -> source.name().equals(sourceName))
                .findFirst();
    }

    public boolean readsItself() {
        return findSource(name).isPresent();
    }

    public Table withRevision(long newRevision) {
        return new Table(id, name, newRevision, yaml, definition, schema, sql, sources, paused);
    }

    public Table withPaused(boolean isPaused) {
        return new Table(id, name, revision, yaml, definition, schema, sql, sources, isPaused);
    }

    /** Whether it is the log of a table with a {@code primary_key}, whose definition it shares. */
    public boolean isKeyLog() {
        return findFeed().flatMap(Feed::primaryKey).isPresent();
    }

    /** The name of the table whose definition declares this one. */
    public String getOwnerName() {
        return isKeyLog() ? KeyLog.getOwnerName(name) : name;
    }
}
