package dev.freshet.definitions.compile;

import dev.freshet.analyzer.analysis.SqlTokenComparator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Decides what an edited table inherits from its previous version: its id, its field ids and its revision. */
public final class TableEvolution {
    private TableEvolution() {}

    static Table evolveTable(
            Catalog previous,
            Optional<Table> before,
            DraftDefinition draft,
            DefinitionAnalyzer.TableAnalysis analysis,
            Function<String, Table> tables) {

        Optional<Table> continued = before.filter(table -> keepsId(table, draft.getDefinition(), analysis.schema()));
        Map<String, String> types = new LinkedHashMap<>();
        analysis.schema().columns().forEach(column -> types.put(column.name(), column.type()));
        Table revised = new Table(
                continued.map(Table::id).orElseGet(() -> createId(draft.getName())),
                draft.getName(),
                previous.getVersion() + 1,
                draft.parsed().file().text(),
                draft.getDefinition(),
                continued
                        .map(Table::schema)
                        .orElse(Schema.EMPTY)
                        .evolve(types, analysis.schema().time()),
                draft.query().map(ValidatedQuery::getSql),
                analysis.sources(),
                before.map(Table::paused).orElse(false));
        return continued
                .filter(table -> findRebuildReasons(table, previous::getTable, revised, tables)
                        .isEmpty())
                .map(table -> revised.withRevision(table.revision()))
                .orElse(revised);
    }

    /**
     * The names of the changed properties that require a rebuild; empty if the rows stay valid. {@code sourcesBefore}
     * and {@code sourcesAfter} give each version's sources by name.
     */
    public static List<String> findRebuildReasons(
            Table before, Function<String, Table> sourcesBefore, Table after, Function<String, Table> sourcesAfter) {
        Map<String, Object> previousProperties = getRowDefiningProperties(before, sourcesBefore);
        List<String> reasons = new ArrayList<>();
        if (!SqlTokenComparator.haveSameTokens(
                before.sql().orElse(""), after.sql().orElse(""))) {
            reasons.add(after.getKind().equals("merge") ? "merge" : "sql");
        }
        getRowDefiningProperties(after, sourcesAfter).forEach((property, value) -> {
            if (!value.equals(previousProperties.get(property))) {
                reasons.add(property);
            }
        });
        return reasons;
    }

    private static Map<String, Object> getRowDefiningProperties(Table table, Function<String, Table> tables) {
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put(
                "columns", List.of(table.schema().columns(), table.findFeed().map(Feed::columns)));
        properties.put("time", table.schema().time());
        properties.put("partition", table.getPartitioning());
        Map<String, Bounds> bounds = new HashMap<>();
        Map<String, List<?>> sources = new HashMap<>();
        for (TableSource source : table.sources()) {
            Table sourceTable = source.name().equals(table.name()) ? table : tables.apply(source.name());
            bounds.put(source.name(), source.bounds());
            sources.put(
                    source.name(),
                    List.of(sourceTable.id(), sourceTable.schema().time()));
        }
        properties.put("sources", sources);
        properties.put("reads", bounds);
        table.findFeed().ifPresent(feed -> {
            properties.put("files", feed.files());
            properties.put("topic", feed.topic().map(TopicSource::topic));
            properties.put(
                    "envelope", feed.topic().filter(TopicSource::debezium).isPresent());
            properties.put("format", feed.format());
            properties.put("pattern", feed.pattern());
            properties.put("records", feed.records());
            properties.put("csv", feed.csv());
            properties.put("timezone", feed.timezone().normalized());
            properties.put("where", feed.where());
            properties.put("extract", feed.extract());
            properties.put("correlate", table.definition().correlate());
            properties.put("load", feed.load());
            properties.put("on_duplicate", table.definition().skipsDuplicateFiles());
            properties.put("max_future", feed.maxFuture().orElse(Feed.DEFAULT_MAX_FUTURE));
        });
        return properties;
    }

    /** A raw table's directory is tied to its files and to its time column. */
    private static boolean keepsId(Table before, Definition definition, Schema schema) {
        if (!(definition.origin() instanceof Feed)) {
            return before.findFeed().isEmpty();
        }
        return before.findFeed()
                        .filter(feed -> feed.topic().isPresent()
                                == ((Feed) definition.origin()).topic().isPresent())
                        .isPresent()
                && before.schema()
                        .time()
                        .orElse("")
                        .equalsIgnoreCase(schema.time().orElse(""));
    }

    private static String createId(String name) {
        return name + "-" + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits(), 12);
    }
}
