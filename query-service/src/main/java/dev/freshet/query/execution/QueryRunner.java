package dev.freshet.query.execution;

import com.google.common.base.Suppliers;
import dev.freshet.analyzer.request.QueryParameters;
import dev.freshet.analyzer.request.UserQuery;
import dev.freshet.analyzer.request.UserQueryParser;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.query.dialect.DialectTranslator;
import dev.freshet.query.dialect.PostgresCatalog;
import dev.freshet.query.encoding.ParameterTypeEncoder;
import dev.freshet.query.system.SystemTable;
import dev.freshet.query.worker.WorkerFailure;
import dev.freshet.query.worker.WorkerPool;
import dev.freshet.query.worker.WorkerRequest;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.object.StoreException;
import dev.freshet.tables.ChangeReader;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a query on the calling thread: validates, pins, prunes, fetches, and streams the result from a worker. Thread-safe. */
public final class QueryRunner {
    private static final System.Logger LOG = System.getLogger(QueryRunner.class.getName());

    private final Supplier<UserQueryParser> parser;
    private final WorkerPool workers;
    private final SnapshotFactory snapshots;
    private final LocalObjects local;
    private final TableReader reader;
    private final List<SystemTable> systemTables;
    private final PathRedactor paths;

    /** {@code engine} only parses. */
    public QueryRunner(
            SqlEngine engine,
            WorkerPool workers,
            SnapshotFactory snapshots,
            LocalObjects local,
            TableReader reader,
            List<SystemTable> systemTables,
            PathRedactor paths) {
        this.parser = Suppliers.memoize(() -> new UserQueryParser(engine));
        this.workers = workers;
        this.snapshots = snapshots;
        this.local = local;
        this.reader = reader;
        this.systemTables = systemTables;
        this.paths = paths;
    }

    /** Writes the whole result, or throws an error that names no storage path. */
    void run(QuerySpec query, ResultSink sink, QueryCancellation cancellation, Consumer<ReadSummary> onPlanned) {
        try {
            runOnSnapshot(query, sink, cancellation, onPlanned);
        } catch (StoreException e) {
            cancellation.throwIfCancelled();
            LOG.log(System.Logger.Level.WARNING, e.getMessage());
            throw new FreshetException(
                    e.code(), "The object store does not respond; the server's log has the cause.", e);
        }
    }

    private void runOnSnapshot(
            QuerySpec query, ResultSink sink, QueryCancellation cancellation, Consumer<ReadSummary> onPlanned) {
        WarehouseSnapshot snapshot = query.snapshot().get();
        ReadAccess access = ReadAccess.resolve(
                query.client().user(), () -> snapshots.createCurrent().getCatalog());
        String sql = DialectTranslator.translate(
                query.sql(), query.client().protocol() == QueryClient.ClientProtocol.POSTGRES);
        UserQuery parsed = parser.get().parse(sql, access.filterLibrary(snapshot.getCatalog()));
        try {
            new QueryExecution(
                            query,
                            parsed,
                            QueryScope.resolve(parsed.validated(), snapshot, access, systemTables),
                            cancellation)
                    .run(sink, onPlanned);
        } catch (WorkerFailure e) {
            cancellation.throwIfCancelled();
            if (e.code() == ErrorCode.INTERNAL) {
                throw new FreshetException(e.code(), "The SQL engine failed; the server's log has the details.", e);
            }
            throw parsed.validated()
                    .createError(
                            e.code(),
                            PostgresCatalog.restoreFunctionNames(paths.redact(e.getMessage())),
                            e.getOffset());
        }
    }

    /** One query on one snapshot. Not thread-safe. */
    private final class QueryExecution {
        private final QuerySpec query;
        private final UserQuery parsed;
        private final QueryScope scope;
        private final QueryCancellation cancellation;

        QueryExecution(QuerySpec query, UserQuery parsed, QueryScope scope, QueryCancellation cancellation) {
            this.query = query;
            this.parsed = parsed;
            this.scope = scope;
            this.cancellation = cancellation;
        }

        void run(ResultSink sink, Consumer<ReadSummary> onPlanned) {
            List<@Nullable Object> arguments = query.arguments().bind(parsed);
            scope.snapshot().pinInOrder(scope.tables());
            if (query.isDescribeOnly()) {
                runWithoutRows(arguments, sink.open(ReadSummary.EMPTY, cancellation));
                return;
            }
            if (parsed.mode() != UserQuery.ExplainMode.ROWS && scope.isRowFiltered()) {
                throw new FreshetException(
                        ErrorCode.FORBIDDEN,
                        "EXPLAIN needs a grant on every row of the tables, because a plan shows their statistics.");
            }
            List<@Nullable Object> values = query.client().protocol() == QueryClient.ClientProtocol.HTTP
                    ? QueryParameters.convertToUtc(arguments, () -> fetchParameterTypes(arguments))
                    : arguments;
            // The engine's now() reads the system clock, from which the services' monotonic clock may differ.
            Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
            QueryPruner pruner = new QueryPruner(
                    parsed.validated(),
                    values,
                    TimeRange.closed(now, now.plus(query.timeout())),
                    scope,
                    query.client().zone());
            ReadPlan plan = new ReadPlan(scope.snapshot(), scope.tables(), query.edge(), pruner.selectObjects());
            ReadSummary summary =
                    scope.isRowFiltered() ? plan.summarize().withoutRowStatistics(query.edge()) : plan.summarize();
            onPlanned.accept(summary);
            try {
                runPlan(plan, pruner, values, sink.open(summary, cancellation));
            } catch (WorkerFailure e) {
                if (!e.mayIndicateCorruption()
                        || !cancellation.runInterruptible(() -> local.repair(plan.getStoredObjects()))) {
                    throw e;
                }
                if (sink.hasSent()) {
                    throw new FreshetException(
                            ErrorCode.SERVICE_UNAVAILABLE,
                            "A cached object was corrupt and has been fetched again; retry the query.",
                            e);
                }
                runPlan(plan, pruner, values, sink.open(summary, cancellation));
            }
        }

        private void runPlan(
                ReadPlan plan, QueryPruner pruner, List<@Nullable Object> values, ResultSink.ResultTarget target) {
            try (RelationSet relations = new RelationSet()) {
                cancellation.runInterruptible(() -> {
                    plan.getReads()
                            .forEach(read ->
                                    relations.addView(read.table().name(), openTable(read, plan.getRetainedRanges())));
                    scope.systemTables()
                            .forEach(table -> table.addTo(relations, scope.snapshot(), pruner.createPartFilter(table)));
                    return relations;
                });
                if (scope.snapshot().isHistorical()) {
                    // The files of a view have been read by now, so a change during the read is detected too.
                    plan.getReads()
                            .forEach(read ->
                                    reader.requireUnchangedFiles(read.table(), read.directory(), read.objects()));
                }
                execute(relations, values, Optional.of(plan), target);
            }
        }

        private OpenRelation openTable(ReadPlan.TableRead read, TimeRanges retained) {
            Schema schema = scope.getSchema(read.table());
            ZoneId zone = query.client().zone();
            // The reader compares the time column with UTC timestamps, which the engine would read in the session's
            // zone.
            Optional<String> zonedTime = schema.time()
                    .filter(time -> !TimeZoneDependence.isUtc(zone)
                            && schema.columns().stream()
                                    .anyMatch(column -> column.name().equals(time)
                                            && column.type().equals(TimeZoneDependence.ZONED_TYPE)));
            OpenRelation relation = query.changesAfter().isPresent()
                    ? new ChangeReader(reader)
                            .openChanges(
                                    read.table(),
                                    snapshots.getLog(read.table()),
                                    query.changesAfter().get(),
                                    read.directory())
                    : reader.open(
                            read.table(),
                            read.directory(),
                            read.objects(),
                            zonedTime.isPresent() ? TimeRanges.ALL : retained);
            try {
                String scan = zonedTime
                        .map(time -> "SELECT * FROM (" + relation.sql() + ") WHERE "
                                + Sql.formatRangeCondition(
                                        "timezone('UTC', " + Sql.quoteIdentifier(time) + ")", retained))
                        .orElse(relation.sql());
                return new OpenRelation(scope.access().filterRows(read.table(), schema, scan, zone), relation::close);
            } catch (RuntimeException e) {
                relation.close();
                throw e;
            }
        }

        private void runWithoutRows(List<@Nullable Object> values, ResultSink.ResultTarget target) {
            try (RelationSet relations = new RelationSet()) {
                scope.tables().forEach(table -> relations.addEmptyView(table.name(), scope.getSchema(table)));
                scope.systemTables().forEach(table -> relations.addEmptyView(table.getName(), table.getSchema()));
                execute(relations, values, Optional.empty(), target);
            }
        }

        private List<String> fetchParameterTypes(List<@Nullable Object> values) {
            ByteArrayOutputStream encoded = new ByteArrayOutputStream();
            runWithoutRows(values, new ResultSink.ResultTarget(new ParameterTypeEncoder(), encoded::writeBytes));
            return ParameterTypeEncoder.decode(encoded.toByteArray());
        }

        private void execute(
                RelationSet relations,
                List<@Nullable Object> values,
                Optional<ReadPlan> plan,
                ResultSink.ResultTarget target) {
            String sql = parsed.validated().getSql();
            PostgresCatalog.CatalogSetup catalog = PostgresCatalog.createSetup(
                    sql,
                    scope.catalogRelations(),
                    scope::listRelations,
                    query.client().settings());
            catalog.tables().forEach(relations::addTable);
            UserQuery.ExplainMode mode = plan.isPresent() ? parsed.mode() : UserQuery.ExplainMode.ROWS;
            List<String> explainHeader = plan.filter(unused -> mode != UserQuery.ExplainMode.ROWS)
                    .map(ReadPlan::explain)
                    .orElse(List.of());
            workers.execute(
                    new WorkerRequest(
                            relations.getTables(),
                            relations.getViews(),
                            catalog.statements(),
                            sql,
                            new ArrayList<>(values),
                            plan.map(ReadPlan::countRows).orElse(0L),
                            mode,
                            explainHeader,
                            query.client().zone(),
                            target.encoder()),
                    target.chunks(),
                    cancellation);
        }
    }
}
