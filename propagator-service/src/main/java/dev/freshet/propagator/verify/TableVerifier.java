package dev.freshet.propagator.verify;

import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileProblem;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.update.BoundSources;
import dev.freshet.store.Warehouse;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.sql.RowComparison;
import dev.freshet.tables.sql.UpdateSql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Compares a table with a full recomputation that ignores its bounds, or with what edited definitions would compute. Thread-safe. */
public final class TableVerifier {
    private static final int MAX_CONCURRENT_RUNS = 2;

    private final Warehouse warehouse;
    private final SqlEngine engine;
    private final TableReader reader;
    private final Duration timeout;
    private final Semaphore permits = new Semaphore(MAX_CONCURRENT_RUNS);

    public TableVerifier(Warehouse warehouse, SqlEngine engine, TableReader reader, Duration timeout) {
        this.warehouse = warehouse;
        this.engine = engine;
        this.reader = reader;
        this.timeout = timeout;
    }

    public VerificationResult verify(String name) {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        Table table = catalog.getTable(name);
        Directory directory = warehouse.getLog(table).fetchLatest();
        return runWithLimits(
                "Verifying '" + table.name() + "'",
                session -> table.findFeed().isPresent()
                        ? verifyRaw(session, table, directory)
                        : verifyDerived(session, Propagation.of(catalog, table, directory, warehouse::fetchReadable)));
    }

    /** How the rows in {@code ranges} would differ if {@code files} were applied. Throws {@code invalid_definition} if they cannot be. */
    public Map<String, TableDiff> diff(List<DefinitionFile> files, TimeRanges ranges) {
        return runWithLimits("The diff", session -> {
            Catalog catalog = warehouse.getCatalogLog().fetchLatest();
            CompilationResult compiled = new CatalogCompiler(engine).compile(catalog, files, ChangeValidator.NONE);
            if (!compiled.problems().isEmpty()) {
                throw new FreshetException(
                        ErrorCode.INVALID_DEFINITION,
                        compiled.problems().stream().map(Object::toString).collect(Collectors.joining("\n")));
            }
            try (CatalogDiffer differ = new CatalogDiffer(
                    session, reader, warehouse::fetchReadable, catalog, compiled.toCatalog(catalog))) {
                return differ.compare(ranges);
            }
        });
    }

    private <T> T runWithLimits(String activity, Function<SqlSession, T> comparison) {
        if (!permits.tryAcquire()) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    MAX_CONCURRENT_RUNS + " verifications or diffs are running, which is the limit; try again later.");
        }
        try (SqlSession session = engine.openSession()) {
            return session.runWithTimeout(
                    timeout, activity + " exceeded freshet.propagator.verify-timeout", () -> comparison.apply(session));
        } finally {
            permits.release();
        }
    }

    private VerificationResult verifyDerived(SqlSession session, Propagation pinned) {
        Table table = pinned.table();
        Directory directory = pinned.directory();
        if (!pinned.isReady() || directory.published().revision() != table.revision()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "A new definition of '" + table.name()
                            + "' or of a source is still being built; sync, then verify.");
        }
        if (StatePolicy.holdsExpiredRows(pinned)) {
            return VerificationResult.of(
                    directory.version(),
                    RowComparison.EQUAL,
                    pinned.findStaleRanges(),
                    pinned.findMaintainedRanges(),
                    Optional.of("Its rows reflect source rows that have expired, so they cannot be recomputed."));
        }
        TimeRanges current = pinned.findMaintainedRanges().minus(pinned.findStaleRanges());
        // Rows with a NULL time are recomputed with every range, so they are current only if all ranges are.
        boolean comparesNullTimes = pinned.findStaleRanges().isEmpty();
        TimeRanges nullTime = TimeRanges.of(DataObject.NULL_TIME);
        try (BoundSources sources = BoundSources.open(reader, pinned, TimeRanges.ALL);
                OpenRelation stored = reader.open(
                        table, directory, comparesNullTimes ? current.union(nullTime) : current.minus(nullTime))) {
            String expected = comparesNullTimes || table.schema().time().isEmpty()
                    ? UpdateSql.selectResult(table, sources.getQueries(), current)
                    : UpdateSql.selectTimedRows(table, sources.getQueries(), current);
            RowComparison comparison =
                    current.isEmpty() ? RowComparison.EQUAL : RowComparison.of(session, table, expected, stored.sql());
            Optional<String> error = pinned.findError()
                    .map(cause -> "The table is failing: " + cause)
                    .or(() -> Optional.of("Ranges wait for an update; sync, then verify.")
                            .filter(message -> !pinned.findDueRanges().isEmpty()))
                    .or(() -> Optional.of("No range can be compared.")
                            .filter(message -> current.isEmpty()
                                    && directory.published().objects().size() > 0));
            return VerificationResult.of(
                    directory.version(), comparison, pinned.findStaleRanges(), pinned.findFrozenRanges(), error);
        }
    }

    /** A raw table's files may have been deleted, so its row counts are compared with the file records. */
    private VerificationResult verifyRaw(SqlSession session, Table table, Directory directory) {
        Schema schema = directory.getSchema(table);
        List<DataObject> objects = directory.published().objects().getAll().stream()
                .filter(object -> !LandedObjects.isLanded(object))
                .toList();
        try (OpenRelation stored =
                reader.open(schema, TableWriter.getStoredColumns(table, schema), objects, TimeRanges.ALL)) {
            return VerificationResult.of(
                    directory.version(),
                    FileRowCountComparator.compare(
                            directory,
                            warehouse.openFileRecords(directory),
                            UpdateSql.countRowsByFile(session, stored.sql())),
                    TimeRanges.NONE,
                    TimeRanges.NONE,
                    directory
                            .marks()
                            .feedError()
                            .or(() -> Optional.ofNullable(FileProblem.summarize(directory, directory.committedAt())
                                            .get(FileProblem.Kind.FILE_FAILED))
                                    .filter(message ->
                                            directory.getFileState().totals().loadedCount() == 0)));
        }
    }
}
