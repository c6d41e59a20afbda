package dev.freshet.ingest.file;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.file.load.BatchLoader;
import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.ingest.file.load.FileRules;
import dev.freshet.ingest.file.load.RotatedLogs;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandedFile;
import dev.freshet.landing.LandingArea;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.store.log.TableLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Compares the landing area with a table's file records, to find the paths that are due for loading. Thread-safe. */
final class FeedScanner {
    /** Up to this many files, a listing is faster than waiting for the notifications in transit. */
    static final int MAX_QUICK_LISTING_FILE_COUNT = 100;

    /** Evicted files are due again, and a batch with many of them commits their signatures. */
    private static final int MAX_UNCHANGED_FILE_COUNT = 1_000;

    /**
     * @param currentPaths the probed paths that need no load
     * @param needsListing whether only a full listing may queue a new path
     * @param hasUntrustedDeletions whether a loaded file is missing from a directory that may be unmounted
     */
    record ProbeResult(
            List<FileObservation> dueFiles,
            List<String> currentPaths,
            boolean needsListing,
            boolean hasUntrustedDeletions) {}

    /**
     * Unless {@code isFull}, only {@code directories} and {@code paths} are examined.
     *
     * @param loadingPaths the batch that was in progress when the listing began
     * @param listedPunctuation the punctuation that the last full listing covered
     */
    record ListingRequest(
            boolean isFull,
            Set<String> directories,
            Set<String> paths,
            Set<String> loadingPaths,
            Optional<Instant> listedPunctuation) {}

    /**
     * What only a full listing finds.
     *
     * @param base the version of the table that was pinned before the listing
     * @param missingDirectoryFault names a subdirectory that looks unmounted
     * @param unmatchedFiles describes the paths that look as if they were meant for the feed
     */
    record FullListing(Directory base, Optional<String> missingDirectoryFault, Optional<String> unmatchedFiles) {}

    /** {@code isWatched} says that notifications report every change. */
    record ListingResult(List<FileObservation> dueFiles, Optional<FullListing> fullListing, boolean isWatched) {}

    private final Table table;
    private final Feed feed;
    private final FilePattern pattern;
    private final TableLog log;
    private final FeedSource source;
    private final LandingArea landing;
    private final FileRecordStore recordStore;
    private final Predicate<String> isFeedFile;
    private final DeletionDetector deletions;

    /** Files that were rewritten with the same content. Committing their signatures would create a version with no change. */
    private final Map<String, BatchLoader.UnchangedFile> unchangedFiles = Caffeine.newBuilder()
            .maximumSize(MAX_UNCHANGED_FILE_COUNT)
            .<String, BatchLoader.UnchangedFile>build()
            .asMap();

    /** {@code isFeedFile} tests whether any table matches a path. */
    FeedScanner(
            Table table, FilePattern pattern, IngestContext context, FeedSource source, Predicate<String> isFeedFile) {
        this.table = table;
        this.feed = table.findFeed().orElseThrow();
        this.pattern = pattern;
        this.log = context.warehouse().getLog(table);
        this.recordStore = context.fileRecords();
        this.isFeedFile = isFeedFile;
        this.deletions = new DeletionDetector(table, pattern, source.landing());
        this.source = source;
        this.landing = source.landing();
    }

    ProbeResult probePaths(Collection<String> paths) {
        // A stray file loaded from under an unmounted volume would make the absence of the others look like deletions.
        boolean isUntrusted = deletions.followsDeletions() && !deletions.isDirectoryTrusted();
        List<FileObservation> dueFiles = new ArrayList<>();
        List<String> currentPaths = new ArrayList<>();
        boolean hasUntrustedDeletions = false;
        for (String path : paths) {
            Optional<LandedFile> file = landing.findFile(path);
            Directory directory = log.getCached();
            FileRecords records = recordStore.openRecords(directory);
            Optional<FileRecord> record = file.isEmpty() ? records.findByPath(path) : Optional.empty();
            boolean isDeleted = record.isPresent() && FileRules.followsDeletion(feed, record.get());
            hasUntrustedDeletions |= isDeleted && isUntrusted;
            if ((isDeleted && !isUntrusted) || (file.isPresent() && isDue(directory, records, file.get()))) {
                dueFiles.add(new FileObservation(path, file));
            } else {
                currentPaths.add(path);
            }
        }
        return new ProbeResult(
                dueFiles, currentPaths, isUntrusted || feed.finder().isPresent(), hasUntrustedDeletions);
    }

    /** Waits for the notifications in transit, and returns whether they cover all that a full listing would find. */
    boolean awaitNotifications() {
        return log.getCached().getFileState().totals().countFiles() > MAX_QUICK_LISTING_FILE_COUNT
                && feed.finder().isEmpty()
                && !deletions.followsDeletions()
                && deletions.isDirectoryTrusted()
                && landing.awaitNotifications(source.scratch());
    }

    /** Lists the whole feed if {@code request} says so, or if a partial listing would not be enough. */
    ListingResult listFiles(ListingRequest request) {
        Directory directory = log.fetchLatest();
        boolean isWatched = landing.isWatched() && feed.finder().isEmpty();
        if (request.isFull()
                || feed.finder().isPresent()
                || !directory.marks().punctuation().equals(request.listedPunctuation())
                || (deletions.followsDeletions() && !deletions.isDirectoryTrusted())) {
            return listAllFiles(directory, request.loadingPaths(), isWatched);
        }
        List<FileObservation> dueFiles = new ArrayList<>();
        request.directories()
                .forEach(subdirectory ->
                        dueFiles.addAll(selectDueFiles(directory, landing.listFiles(pattern, subdirectory))));
        dueFiles.addAll(selectDueFiles(
                directory,
                request.paths().stream()
                        .flatMap(path -> landing.findFile(path).stream())
                        .toList()));
        return new ListingResult(dueFiles, Optional.empty(), isWatched);
    }

    /** Records in memory that a file has its recorded content under a new signature. */
    void recordUnchanged(BatchLoader.UnchangedFile file) {
        unchangedFiles.put(file.record().path(), file);
    }

    private ListingResult listAllFiles(Directory directory, Set<String> loadingPaths, boolean isWatched) {
        source.programs().requireRegistered(feed);
        ListingCollector listing = new ListingCollector(directory);
        if (feed.finder().isPresent()) {
            runFinder().forEach(listing::onFile);
        } else {
            landing.visitFiles(pattern, "", listing);
        }
        List<FileObservation> dueFiles = listing.dueFiles;
        dueFiles.sort(Comparator.comparing(FileObservation::path));
        Optional<String> fault = Optional.empty();
        if (deletions.followsDeletions()) {
            DeletionDetector.Deletions found = deletions.findDeletions(listing.records, loadingPaths, listing.paths);
            found.deletedPaths().forEach(path -> dueFiles.add(new FileObservation(path, Optional.empty())));
            fault = found.missingDirectoryFault();
        } else {
            deletions.checkVolume(
                    listing.isEmpty && directory.getFileState().totals().countFiles() > 0);
        }
        return new ListingResult(
                dueFiles,
                Optional.of(new FullListing(directory, fault, listing.unmatchedFiles.describe(this::isOrphanFile))),
                isWatched);
    }

    private boolean isOrphanFile(String path) {
        boolean isRotatedLog = FileRules.isLineAppendable(feed) && pattern.matches(RotatedLogs.getBasePath(path));
        return !isRotatedLog && !isFeedFile.test(path) && landing.findFile(path).isPresent();
    }

    private List<FileObservation> selectDueFiles(Directory directory, List<LandedFile> listing) {
        FileRecords records = recordStore.openRecords(directory);
        return listing.stream()
                .filter(file -> isDue(directory, records, file))
                .sorted(Comparator.comparing(LandedFile::path))
                .map(FileObservation::of)
                .toList();
    }

    private boolean isDue(Directory directory, FileRecords records, LandedFile file) {
        if (records.hasSignature(file.path(), file.signature(), table.revision())) {
            return false;
        }
        FileRecord record = records.findByPath(file.path()).orElse(null);
        return record == null
                || (FileRules.isDue(table, directory, record, file)
                        && !new BatchLoader.UnchangedFile(record, file.signature())
                                .equals(unchangedFiles.get(file.path())));
    }

    private List<LandedFile> runFinder() {
        return source.programs().runFinder(table, landing, source.scratch()).stream()
                .filter(pattern::matches)
                .flatMap(path -> landing.findFile(path).stream())
                .toList();
    }

    /** Keeps only the due files of a full listing, and its paths if deletions matter. */
    private final class ListingCollector implements LandingArea.Visitor {
        private final Directory directory;
        private final FileRecords records;
        private final List<FileObservation> dueFiles = new ArrayList<>();
        private final Set<String> paths = new HashSet<>();
        private final UnmatchedFiles unmatchedFiles = new UnmatchedFiles(pattern);
        private boolean isEmpty = true;

        ListingCollector(Directory directory) {
            this.directory = directory;
            this.records = recordStore.openRecords(directory);
        }

        @Override
        public void onFile(LandedFile file) {
            isEmpty = false;
            unmatchedFiles.addMatchedPath(file.path());
            if (deletions.followsDeletions()) {
                paths.add(file.path());
            }
            if (isDue(directory, records, file)) {
                dueFiles.add(FileObservation.of(file));
            }
        }

        @Override
        public void onUnmatchedPath(String path) {
            unmatchedFiles.addUnmatchedPath(path);
        }

        @Override
        public void onLinkedDirectory(String path) {
            unmatchedFiles.addLinkedDirectory(path);
        }
    }
}
