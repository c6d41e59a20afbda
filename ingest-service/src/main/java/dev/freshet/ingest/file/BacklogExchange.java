package dev.freshet.ingest.file;

import dev.freshet.bus.message.LoadFiles;
import dev.freshet.bus.message.LoadFilesEnded;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.file.load.BatchLoader;
import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.ingest.file.load.FileRules;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandingArea;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.Times;
import dev.freshet.store.log.CommitOutcome;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Spreads the backlog of a feed over the ingest replicas: sends this replica's offers, and loads those of the others. Thread-safe. */
final class BacklogExchange {
    private static final System.Logger LOG = System.getLogger(BacklogExchange.class.getName());

    /** The number of shard keys of one feed, which bounds its open offers and the replicas that they reach. */
    private static final int SHARD_KEY_COUNT = 16;

    private final IngestContext context;
    private final LandingArea landing;
    private final BatchLoader loader;
    private final FileFeeds.Peers peers;

    BacklogExchange(IngestContext context, FeedSource source, Executor fetchPool, FileFeeds.Peers peers) {
        this.context = context;
        this.landing = source.landing();
        this.loader = new BatchLoader(context, source, fetchPool);
        this.peers = peers;
    }

    /** The shard keys of {@code table} that other replicas own; none if its files must be loaded by one replica. */
    List<String> listRemoteKeys(Table table) {
        return FileRules.hasIndependentFiles(table.findFeed().orElseThrow())
                ? IntStream.range(0, SHARD_KEY_COUNT)
                        .mapToObj(index -> table.id() + "/" + index)
                        .filter(peers.ownsKey().negate())
                        .toList()
                : List.of();
    }

    /** Reserves the file ids of {@code pathsByKey} in one commit, and sends the offers. */
    void sendOffers(Table table, Map<String, List<String>> pathsByKey) {
        long idCount = pathsByKey.values().stream()
                .mapToLong(BacklogExchange::countReservedIds)
                .sum();
        CommitOutcome outcome = context.warehouse()
                .getLog(table)
                .commit(head -> Optional.of(CommitProposal.of(
                        Commit.Kind.EDGE,
                        new Change.ReserveFileIds(FileIds.getFirstId(
                                FileIds.getFileNumber(head.getFileState().nextFileId()) + idCount)))));
        if (outcome instanceof CommitOutcome.Committed committed) {
            long fileNumber =
                    FileIds.getFileNumber(committed.directory().getFileState().nextFileId()) - idCount;
            for (Map.Entry<String, List<String>> offer : pathsByKey.entrySet()) {
                peers.sender()
                        .accept(new LoadFiles(
                                table.id(),
                                table.revision(),
                                offer.getKey(),
                                FileIds.getFirstId(fileNumber),
                                offer.getValue()));
                fileNumber += countReservedIds(offer.getValue());
            }
        }
    }

    boolean isAddressedHere(LoadFiles offer) {
        return peers.ownsKey().test(offer.shardKey());
    }

    /** Makes one attempt, and leaves any retry to the feed's own replica. {@code loadListener} receives the committed records. */
    void loadOffer(LoadFiles offer, BiConsumer<Table, List<FileRecord>> loadListener) {
        long version = 0;
        try {
            Optional<Table> table = context.warehouse()
                    .getCatalogLog()
                    .fetchLatest()
                    .findTableById(offer.tableId())
                    .filter(found -> found.revision() == offer.revision()
                            && !found.paused()
                            && found.findFeed()
                                    .filter(FileRules::hasIndependentFiles)
                                    .isPresent());
            if (table.isPresent() && loadPaths(table.get(), offer) instanceof BatchLoader.Result.Done done) {
                loadListener.accept(table.get(), done.committed());
                version = context.warehouse().getLog(table.get()).getCached().version();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Cannot load an offered batch of table {0}; its own replica will: {1}",
                    offer.tableId(),
                    e.toString());
        }
        peers.sender().accept(new LoadFilesEnded(offer.tableId(), offer.shardKey(), version));
    }

    /** Skips the files that have changed since they were offered, and have not settled again. */
    private BatchLoader.Result loadPaths(Table table, LoadFiles offer) {
        Feed feed = table.findFeed().orElseThrow();
        FilePattern pattern = FilePattern.parse(feed.files());
        Instant settledBefore =
                landing.getDirectory().isPresent() ? context.clock().instant().minus(feed.settle()) : Times.END;
        List<FileObservation> batch = offer.paths().stream()
                .distinct()
                .filter(pattern::matches)
                .flatMap(path -> landing.findFile(path).stream())
                .filter(file -> !file.changedAt().isAfter(settledBefore))
                .map(FileObservation::of)
                .toList();
        return loader.loadOfferedBatch(table, pattern, batch, offer.firstFileId());
    }

    private static long countReservedIds(List<String> paths) {
        return (long) paths.size() * BatchLoader.MAX_NEW_RECORDS_PER_FILE;
    }
}
