package dev.freshet.ingest.file.load;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.landing.FeedSource;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.tables.FeedLoader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Loads a batch of a feed's files as one commit. Thread-safe. */
public final class BatchLoader {
    /** How a batch ended. Unless it is {@link Done}, nothing was committed. */
    public sealed interface Result {
        /**
         * The batch was processed.
         *
         * @param unchanged files of which only the signature is new, which is not committed
         * @param postponedPaths files that continue another file of the batch, and are left for the next one
         */
        record Done(List<FileRecord> committed, List<UnchangedFile> unchanged, Set<String> postponedPaths)
                implements Result {}

        /** These paths changed after they were observed. */
        record Changed(Set<String> paths) implements Result {}

        /** These files, with the cause by path, had a transient error and are to be retried. */
        record Deferred(Map<String, String> causes) implements Result {}

        /** Another writer committed a conflicting change. */
        record Conflict() implements Result {}

        /** The files do not fit in memory together. */
        record TooLarge() implements Result {}
    }

    /** A file that has the content of {@code record} under a new {@code signature}. */
    public record UnchangedFile(FileRecord record, String signature) {
        public FileRecord toUpdatedRecord() {
            return record.withObservation(signature, record.revision(), record.landedAt(), record.loadedAt());
        }
    }

    /** A file gets one record, and may leave another at the path that it was renamed from. */
    public static final int MAX_NEW_RECORDS_PER_FILE = 2;

    private final IngestContext context;
    private final FeedSource source;
    private final FeedLoader parser;
    private final Executor fetchPool;

    /** Files are fetched and extracted in parallel on {@code fetchPool}. */
    public BatchLoader(IngestContext context, FeedSource source, Executor fetchPool) {
        this.context = context;
        this.source = source;
        this.parser = new FeedLoader(new SqlValidator(context.engine()), source.scratch());
        this.fetchPool = fetchPool;
    }

    /**
     * Loads {@code batch}, which has each path at most once. An error in a file goes into its record; any other is thrown.
     *
     * @param pending summarizes the files that wait outside the batch
     */
    public Result loadBatch(
            Table table, FilePattern pattern, List<FileObservation> batch, Supplier<PendingInput> pending) {
        try (LoadTransaction transaction = new LoadTransaction(
                context, table, context.warehouse().getLog(table).getCached())) {
            return runBatch(transaction, pattern, batch, pending);
        }
    }

    /** Loads a batch for the replica that owns the feed, which has reserved the file ids from {@code firstFileId} for it. */
    public Result loadOfferedBatch(Table table, FilePattern pattern, List<FileObservation> batch, long firstFileId) {
        try (LoadTransaction transaction = new LoadTransaction(
                context, table, context.warehouse().getLog(table).fetchLatest())) {
            return transaction.useReservedIds(firstFileId, batch.size() * MAX_NEW_RECORDS_PER_FILE)
                    ? runBatch(transaction, pattern, batch, transaction::getUnchangedLimits)
                    : new Result.Conflict();
        }
    }

    private Result runBatch(
            LoadTransaction transaction,
            FilePattern pattern,
            List<FileObservation> batch,
            Supplier<PendingInput> pending) {
        Instant startedAt = context.clock().instant();
        try (FileFetcher fetcher = new FileFetcher(source, transaction.getTable(), startedAt)) {
            return new BatchLoad(context, source.landing(), parser, fetchPool, pattern, transaction, fetcher, startedAt)
                    .run(batch, pending);
        }
    }
}
