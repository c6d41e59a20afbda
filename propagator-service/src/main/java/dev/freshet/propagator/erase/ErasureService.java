package dev.freshet.propagator.erase;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedExpression;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.bus.message.Job;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.PrimaryKey;
import dev.freshet.model.directory.ErasureState;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.store.Warehouse;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;

/** Removes rows permanently from a table, its dependents and their earlier versions. Thread-safe. */
public final class ErasureService {
    /** Covers the scheduler's interval between garbage collections of a table. */
    private static final Duration COLLECTION_DELAY = Duration.ofMinutes(30);

    private final Warehouse warehouse;
    private final SqlEngine engine;
    private final SqlValidator validator;
    private final TableReader reader;
    private final TableWriter writer;
    private final BiConsumer<Job, SqlSession> jobRunner;
    private final GarbageCollector garbageCollector;
    private final Semaphore permit = new Semaphore(1);

    /** {@code jobRunner} runs a job on the caller's thread. */
    public ErasureService(
            Warehouse warehouse,
            SqlEngine engine,
            SqlValidator validator,
            TableReader reader,
            TableWriter writer,
            BiConsumer<Job, SqlSession> jobRunner,
            GarbageCollector garbageCollector) {
        this.warehouse = warehouse;
        this.engine = engine;
        this.validator = validator;
        this.reader = reader;
        this.writer = writer;
        this.jobRunner = jobRunner;
        this.garbageCollector = garbageCollector;
    }

    /** Erases the rows of the table {@code name} for which the SQL condition {@code where} is true. */
    public ErasureReport erase(String name, String where, boolean isDryRun) {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        Table table = catalog.getInputTable(catalog.getTable(name));
        if (!permit.tryAcquire()) {
            throw new FreshetException(ErrorCode.TOO_MANY_REQUESTS, "Another erasure is running; try again later.");
        }
        try (SqlSession session = engine.openSession()) {
            ErasureState.ErasureCondition condition = validateCondition(session, table, where);
            ErasureTask task = new ErasureTask(
                    warehouse,
                    catalog,
                    ErasureTarget.findAll(catalog, table, condition.columns(), validator),
                    new RowEraser(session, validator, reader, writer, condition.sql()),
                    dependent -> jobRunner.accept(
                            new Job(
                                    "erase",
                                    "",
                                    Job.Kind.UPDATE,
                                    dependent.id(),
                                    catalog.getVersion(),
                                    TimeRanges.ALL,
                                    Duration.ZERO),
                            session));
            List<ErasureReport.ErasedTable> counts = task.countRows();
            List<String> pending = isDryRun ? List.of() : task.run(condition);
            Optional<Instant> deletedBy = isDryRun || !pending.isEmpty()
                    ? Optional.empty()
                    : Optional.of(garbageCollector.computeDeletionTime().plus(COLLECTION_DELAY));
            return new ErasureReport(!isDryRun, counts, task.findUnreached(), pending, deletedBy);
        } finally {
            permit.release();
        }
    }

    private ErasureState.ErasureCondition validateCondition(SqlSession session, Table table, String where) {
        ValidatedExpression expression = validator.validateExpression(where);
        List<Column> columns = expression.columns().stream()
                .flatMap(name -> table.schema().findColumn(name).stream())
                .toList();
        ValidatedQuery query =
                validator.validateDefinition("SELECT " + expression.sql() + " AS matches FROM _freshet_rows");
        String type = OutputColumns.describe(session, query, Map.of("_freshet_rows", table.schema()))
                .get("matches");
        if (!"BOOLEAN".equals(type)) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "`where` must be a condition, and is " + type + ".");
        }
        if (columns.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "`where` must read a column of '" + table.name() + "'. To delete all its rows, drop the table.");
        }
        Optional<PrimaryKey> key = table.findFeed().flatMap(Feed::primaryKey);
        if (key.isPresent()
                && !columns.stream()
                        .allMatch(column -> key.get().columns().stream().anyMatch(column.name()::equalsIgnoreCase))) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "`where` may read only the primary key " + key.get().columns()
                            + ". Erasing some versions of a key would make an older one current.");
        }
        return new ErasureState.ErasureCondition(
                expression.sql(), columns.stream().map(Column::name).toList());
    }
}
