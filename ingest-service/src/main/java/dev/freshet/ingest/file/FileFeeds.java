package dev.freshet.ingest.file;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.freshet.bus.message.FeedMessage;
import dev.freshet.bus.message.FileLanded;
import dev.freshet.bus.message.LoadFiles;
import dev.freshet.bus.message.LoadFilesEnded;
import dev.freshet.ingest.feed.FeedRunner;
import dev.freshet.ingest.feed.FeedRunnerFactory;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandingArea;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;

/** Creates the runners of feeds that read the landing area, and routes its notifications to them. Thread-safe. */
public final class FileFeeds implements FeedRunnerFactory {
    /**
     * The settings of one replica.
     *
     * @param loadThreadCount how many feeds load at once
     * @param listingInterval the shortest pause between two periodic listings of a feed
     * @param maxRecentRecordCount how many file records a table may keep in memory before they are archived
     */
    public record Options(int loadThreadCount, Duration listingInterval, int maxRecentRecordCount) {
        public static final int DEFAULT_MAX_RECENT_RECORD_COUNT = 1_024;
    }

    /**
     * The connection to the other ingest replicas.
     *
     * @param ownsKey whether a shard key is assigned to this replica
     * @param sender delivers a message to {@link #onMessage} of every replica
     */
    public record Peers(Predicate<String> ownsKey, Consumer<FeedMessage> sender) {}

    /** The pause between listings grows with the number of feeds, so that an idle replica uses little CPU. */
    private static final Duration LISTING_PAUSE_PER_FEED = Duration.ofMillis(100);

    private static final Duration LISTING_PAUSE_PER_WATCHED_FEED = Duration.ofSeconds(1);

    private final IngestContext context;
    private final FeedSource source;
    private final Options options;
    private final BiConsumer<Table, List<FileRecord>> loadListener;
    private final FileFeedThreads threads;
    private final BacklogExchange backlogExchange;
    private final LoadingCache<String, FilePattern> patterns =
            Caffeine.newBuilder().expireAfterAccess(Duration.ofHours(1)).build(FilePattern::parse);

    /** By the directory that holds all of a feed's files. */
    private final SetMultimap<String, FileFeedRunner> runnersByPrefix = HashMultimap.create();

    /** {@code loadListener} receives the records that each load commits. */
    public FileFeeds(
            IngestContext context,
            FeedSource source,
            Options options,
            Peers peers,
            BiConsumer<Table, List<FileRecord>> loadListener) {
        this.context = context;
        this.source = source;
        this.options = options;
        this.loadListener = loadListener;
        this.threads = new FileFeedThreads(options.loadThreadCount(), context.clock());
        this.backlogExchange = new BacklogExchange(context, source, threads.getFetchPool(), peers);
    }

    /** Subscribes to the landing area's notifications. Call it before the first runner starts. */
    public void start() {
        source.landing().watch(new LandingArea.Listener() {
            @Override
            public void onFileChanged(String path) {
                findRunners(path).forEach(runner -> runner.onFileChanged(path, Optional.empty()));
            }

            @Override
            public void onDirectoryChanged(String directory) {
                getRunners().forEach(runner -> runner.onDirectoryChanged(directory));
            }
        });
    }

    /** Handles the messages that concern feeds of files, and ignores the others. */
    public void onMessage(FeedMessage message) {
        if (message instanceof FileLanded file) {
            findRunners(file.path())
                    .forEach(runner -> runner.onFileChanged(file.path(), Optional.of(file.signature())));
        } else if (message instanceof LoadFiles offer && backlogExchange.isAddressedHere(offer)) {
            threads.submitActivity(
                    FeedStateMachine.Activity.LOAD, () -> backlogExchange.loadOffer(offer, loadListener), 1);
        } else if (message instanceof LoadFilesEnded ended) {
            getRunners().stream()
                    .filter(runner -> runner.getTable().id().equals(ended.tableId()))
                    .forEach(runner -> runner.onOfferEnded(ended.shardKey(), ended.version()));
        }
    }

    public int countPendingFiles() {
        return getRunners().stream()
                .mapToInt(FileFeedRunner::getPendingFileCount)
                .sum();
    }

    @Override
    public boolean supports(Table table) {
        return table.findFeed().filter(feed -> feed.topic().isEmpty()).isPresent();
    }

    @Override
    public synchronized FeedRunner createRunner(Table table, DoubleSupplier priority) {
        FileFeedRunner runner = new FileFeedRunner(table, priority, context, source, threads, this);
        runnersByPrefix.put(runner.getPattern().getPrefix(), runner);
        return runner;
    }

    @Override
    public void close() {
        threads.close();
    }

    synchronized void removeRunner(FileFeedRunner runner) {
        runnersByPrefix.remove(runner.getPattern().getPrefix(), runner);
    }

    synchronized Duration getMinListingPause(boolean isWatched) {
        return Comparators.max(
                options.listingInterval(),
                (isWatched ? LISTING_PAUSE_PER_WATCHED_FEED : LISTING_PAUSE_PER_FEED)
                        .multipliedBy(runnersByPrefix.size()));
    }

    BacklogExchange getBacklogExchange() {
        return backlogExchange;
    }

    int getMaxRecentRecordCount() {
        return options.maxRecentRecordCount();
    }

    /** Whether any feed of the catalog, on any replica, matches {@code path}. */
    boolean isFeedFile(String path) {
        return context.warehouse().getCatalogLog().getCached().getTables().stream()
                .filter(this::supports)
                .flatMap(table -> table.findFeed().stream())
                .anyMatch(feed -> patterns.get(feed.files()).matches(path));
    }

    void onFilesCommitted(Table table, List<FileRecord> records) {
        loadListener.accept(table, records);
    }

    private synchronized List<FileFeedRunner> getRunners() {
        return List.copyOf(runnersByPrefix.values());
    }

    /** The runners whose directory contains {@code path}. */
    private synchronized List<FileFeedRunner> findRunners(String path) {
        List<FileFeedRunner> runners = new ArrayList<>(runnersByPrefix.get(""));
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            runners.addAll(runnersByPrefix.get(path.substring(0, slash + 1)));
        }
        return runners;
    }
}
