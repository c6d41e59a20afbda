package dev.freshet.propagator.verify;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.SqlType;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.sql.RowComparison;
import dev.freshet.tables.sql.UpdateSql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Computes the rows that the tables of a new catalog would have, and compares them with the stored ones. It pins one version of
 * each table, and writes nothing. Not thread-safe.
 */
final class CatalogDiffer implements AutoCloseable {
    private record RowsKey(String table, TimeRanges ranges) {}

    private final SqlSession session;
    private final TableReader reader;
    private final Function<Table, Directory> directories;
    private final Catalog previous;
    private final Catalog next;
    private final Map<String, Directory> pinned = new HashMap<>();
    private final Set<String> changedTables = new HashSet<>();
    private final Set<String> uncomputableTables = new HashSet<>();
    private final Map<RowsKey, String> queries = new HashMap<>();
    private final List<OpenRelation> openRelations = new ArrayList<>();

    CatalogDiffer(
            SqlSession session,
            TableReader reader,
            Function<Table, Directory> directories,
            Catalog previous,
            Catalog next) {
        this.session = session;
        this.reader = reader;
        this.directories = directories;
        this.previous = previous;
        this.next = next;
    }

    /** The difference in {@code ranges} of each table whose rows may change, with sources before their dependents. */
    Map<String, TableDiff> compare(TimeRanges ranges) {
        Map<String, TableDiff> diffs = new LinkedHashMap<>();
        for (Table table : next.getTables()) {
            boolean isRebuilt = previous.findTableById(table.id())
                    .filter(before -> before.revision() == table.revision())
                    .isEmpty();
            if (isRebuilt || table.sources().stream().anyMatch(source -> changedTables.contains(source.name()))) {
                changedTables.add(table.name());
                Optional<String> obstacle = findObstacle(table);
                obstacle.ifPresent(reason -> uncomputableTables.add(table.name()));
                diffs.put(
                        table.name(),
                        obstacle.map(TableDiff::ofUncompared).orElseGet(() -> compareTable(table, ranges)));
                close();
            }
        }
        return diffs;
    }

    /** Releases the local files that were read so far. */
    @Override
    public void close() {
        openRelations.forEach(OpenRelation::close);
        openRelations.clear();
        queries.clear();
    }

    private Optional<String> findObstacle(Table table) {
        if (table.findFeed().isPresent()) {
            return Optional.of("Its files would be read again, which a diff does not do.");
        } else if (table.readsItself()) {
            return Optional.of("It reads its own earlier rows, so it can be computed only one partition at a time.");
        }
        return table.sources().stream()
                .map(TableSource::name)
                .filter(uncomputableTables::contains)
                .findFirst()
                .map(source -> "It reads '" + source + "', whose new rows are not known.");
    }

    private TableDiff compareTable(Table table, TimeRanges requested) {
        Optional<Table> before = previous.findTableById(table.id()).or(() -> previous.findTable(table.name()));
        TimeRanges compared = table.schema().time().isPresent() ? requested : TimeRanges.ALL;
        TimeRanges frozen = findIncompleteRanges(table).intersect(compared);
        TimeRanges ranges = compared.minus(frozen);
        if (ranges.isEmpty()) {
            return TableDiff.ofUncompared("Its sources have expired in the whole range.");
        }
        Schema oldSchema = before.map(old -> pin(old).getSchema(old)).orElse(table.schema());
        Map<String, String> sharedTypes = new LinkedHashMap<>();
        table.schema()
                .columns()
                .forEach(column -> oldSchema
                        .findColumn(column.name())
                        .ifPresent(old -> sharedTypes.put(column.name(), findCommonType(old.type(), column.type()))));
        if (sharedTypes.isEmpty()) {
            return TableDiff.ofUncompared("The two definitions have no column in common.");
        }
        Schema shared = Schema.EMPTY.evolve(
                sharedTypes,
                table.schema()
                        .time()
                        .filter(time -> SqlType.parse(sharedTypes.getOrDefault(time, ""))
                                .isTime()));
        String selectList = "SELECT "
                + Sql.join(
                        shared.columns(),
                        column -> "CAST(" + Sql.quoteIdentifier(column.name()) + " AS " + column.type() + ") AS "
                                + Sql.quoteIdentifier(column.name()));
        String newRows = selectList + " FROM (" + selectComputedRows(table, ranges) + ")";
        String oldRows = before.map(old -> selectList + " FROM (" + selectStoredRows(old, ranges) + ")")
                .orElse("SELECT * FROM (" + newRows + ") WHERE false");
        RowComparison comparison = RowComparison.of(
                session,
                new Table(
                        table.id(),
                        table.name(),
                        table.revision(),
                        table.yaml(),
                        table.definition(),
                        shared,
                        table.sql(),
                        table.sources(),
                        false),
                newRows,
                oldRows);
        return new TableDiff(
                Optional.of(comparison.missingRows()),
                Optional.of(comparison.surplusRows()),
                subtractColumns(table.schema(), oldSchema),
                subtractColumns(oldSchema, table.schema()),
                comparison.examples().stream()
                        .map(row -> new TableDiff.ChangedRow(row.missing() ? "added" : "removed", row.json()))
                        .toList(),
                frozen
                        .findSpan()
                        .map(span -> "Rows before " + span.end()
                                + " are not compared, because they or their sources have expired.")
                        .stream()
                        .toList());
    }

    /** The ranges that cannot be computed from what the sources retain, or that the table itself does not retain. */
    private TimeRanges findIncompleteRanges(Table table) {
        Stream<TimeRanges> ofSources = table.sources().stream()
                .map(source -> source.bounds().getAffectedRanges(findExpiredRanges(next.getTable(source.name()))));
        return TimeRanges.unionOf(Stream.concat(Stream.of(findExpiredRanges(table)), ofSources));
    }

    private TimeRanges findExpiredRanges(Table table) {
        return TimeRanges.before(pin(table).marks().floor());
    }

    /** The rows that {@code table} would have in {@code ranges}: stored if it does not change or is frozen there, and otherwise computed. */
    private String selectNewRows(Table table, TimeRanges ranges) {
        if (!changedTables.contains(table.name())) {
            return selectStoredRows(table, ranges);
        }
        RowsKey key = new RowsKey(table.name(), ranges);
        if (!queries.containsKey(key)) {
            TimeRanges frozen =
                    findIncompleteRanges(table).intersect(ranges).minus(TimeRanges.of(DataObject.NULL_TIME));
            String query = selectComputedRows(table, ranges.minus(frozen));
            if (!frozen.isEmpty()) {
                OpenRelation stored = reader.open(
                        table.schema(),
                        table.schema().columns(),
                        pin(table).published().objects().findOverlapping(frozen),
                        frozen);
                openRelations.add(stored);
                query = "(" + query + ") UNION ALL (" + stored.sql() + ")";
            }
            // A view keeps the text linear in the number of tables, where several dependents read one.
            String view = "diff " + UUID.randomUUID();
            session.createView(view, query);
            queries.put(key, "FROM " + Sql.quoteIdentifier(view));
        }
        return Objects.requireNonNull(queries.get(key));
    }

    private String selectComputedRows(Table table, TimeRanges ranges) {
        Map<String, String> sources = new LinkedHashMap<>();
        table.sources()
                .forEach(source -> sources.put(
                        source.name(),
                        selectNewRows(
                                next.getTable(source.name()), source.bounds().getSourceRanges(ranges))));
        return table.schema().time().isEmpty() || ranges.overlaps(DataObject.NULL_TIME)
                ? UpdateSql.selectResult(table, sources, ranges)
                : UpdateSql.selectTimedRows(table, sources, ranges);
    }

    private String selectStoredRows(Table table, TimeRanges ranges) {
        OpenRelation stored =
                reader.open(table, pin(table), table.schema().time().isPresent() ? ranges : TimeRanges.ALL);
        openRelations.add(stored);
        return stored.sql();
    }

    private Directory pin(Table table) {
        return pinned.computeIfAbsent(
                table.id(), id -> previous.findTableById(id).map(directories).orElseGet(() -> Directory.empty(id)));
    }

    /** A type that keeps the values of both types apart, so that a narrower type shows as a difference. */
    private static String findCommonType(String oldType, String newType) {
        SqlType first = SqlType.parse(oldType);
        SqlType second = SqlType.parse(newType);
        if (oldType.equals(newType)) {
            return newType;
        } else if (first.kind() == SqlType.Kind.INTEGER && second.kind() == SqlType.Kind.INTEGER) {
            return "HUGEINT";
        }
        return first.isTime() && second.isTime()
                ? "TIMESTAMP"
                : first.isNumeric() && second.isNumeric() ? "DOUBLE" : "VARCHAR";
    }

    private static List<String> subtractColumns(Schema schema, Schema other) {
        return schema.getColumnNames().stream()
                .filter(name -> other.findColumn(name).isEmpty())
                .toList();
    }
}
